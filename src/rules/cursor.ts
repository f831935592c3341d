export class RuleError extends Error {
  override readonly name = 'RuleError';

  constructor(
    readonly file: string,
    readonly line: number,
    readonly column: number,
    problem: string,
    remedy: string,
  ) {
    super(`${file}:${line}:${column}: ${problem}. ${remedy}.`);
  }
}

const BLANK = /\s+|(?:\/\/|#).*/y;

/** A position in a rule file. Every read first skips white space and comments. */
export class Cursor {
  constructor(
    private readonly file: string,
    private readonly source: string,
    /** Given when the caller wants to hear of what loads, and is likely a mistake. */
    readonly warnings?: RuleError[],
    private offset = 0,
  ) {}

  clone(): Cursor {
    return new Cursor(this.file, this.source, this.warnings, this.offset);
  }

  /** Where the next token starts. */
  get position(): number {
    for (BLANK.lastIndex = this.offset; BLANK.test(this.source); ) this.offset = BLANK.lastIndex;
    return this.offset;
  }

  get atEnd(): boolean {
    return this.position >= this.source.length;
  }

  /** `token` must be sticky. */
  peek(token: RegExp): RegExpExecArray | null {
    token.lastIndex = this.position;
    return token.exec(this.source);
  }

  take(token: RegExp): RegExpExecArray | null {
    const match = this.peek(token);
    if (match) this.offset += match[0].length;
    return match;
  }

  expect(token: RegExp, what: string, remedy: string): RegExpExecArray {
    return this.take(token) ?? this.unexpected(what, remedy);
  }

  unexpected(what: string, remedy: string): never {
    const found = this.peek(/\S{1,24}/y)?.[0];
    return this.fail(`Expected ${what} but found ${found ? JSON.stringify(found) : 'the end of the file'}`, remedy);
  }

  fail(problem: string, remedy: string, at = this.position): never {
    throw this.errorAt(problem, remedy, at);
  }

  warn(problem: string, remedy: string, at = this.position): void {
    this.warnings?.push(this.errorAt(problem, remedy, at));
  }

  private errorAt(problem: string, remedy: string, at: number): RuleError {
    const lines = this.source.slice(0, at).split(/\r\n?|\n/);
    return new RuleError(this.file, lines.length, (lines.at(-1)?.length ?? 0) + 1, problem, remedy);
  }
}
