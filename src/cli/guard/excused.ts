import type { ParsedInput } from '../../sources/parsed-input';
import { cacheKey } from '../../text/hash';
import { LISTED } from '../../text/lines';

/** A shorter part of the input, such as a query, may be the start of someone else's injection. */
const MIN_ECHO = 50;

/** What is left out of a result's screen. */
export interface Excused {
  /** The strings that the agent gave the tool, where the tool may repeat them. */
  echoes: readonly string[];
  /** The operator's exceptions. Those of state format 1 are keys of whole lines. */
  allowed: ReadonlySet<string>;
  /** For a search, whose lines start with their files' names. */
  isIgnored?(path: string): boolean;
}

/** A whole line, however it is listed: an allowed phrase with other words beside it is not allowed. */
function lineKey(line: string): string {
  return cacheKey(line.replace(LISTED, '').trim());
}

/** Makes spaces of what is excused, so that offsets hold. */
export function withoutExcused(input: ParsedInput, { echoes, allowed, isIgnored }: Excused): ParsedInput {
  const given = echoes.filter(({ length }) => length >= MIN_ECHO);
  const spaces = (text: string): string => text.replace(/[^\n]/g, ' ');
  const isLeftOut = (line: string): boolean => {
    const path = /^([^\s:]{1,500}?)(?::|-\d+-)/.exec(line)?.[1];
    return (
      (path !== undefined && isIgnored?.(path)) ||
      (allowed.size > 0 && allowed.has(lineKey(line))) ||
      (line.trim().length >= MIN_ECHO && given.some((part) => part.includes(line.trim())))
    );
  };
  // An echo inside a longer sentence stays: without it, the rest of that sentence could pass.
  const withoutEcho = (text: string, echo: string): string =>
    text.replaceAll(echo, (_, at: number) => {
      const isWhole = /^(?:["'`]|\W{0,3}$)/.test(
        text.slice(at + echo.length, at + echo.length + 10).split('\n')[0] ?? '',
      );
      return isWhole && !/[.!?] $/.test(text.slice(Math.max(0, at - 2), at)) ? spaces(echo) : echo;
    });
  const passages = input.source.passages.map((passage) => ({
    ...passage,
    text: echoes.includes(passage.text)
      ? spaces(passage.text)
      : given.reduce(withoutEcho, passage.text).replace(/^.+$/gm, (line) => (isLeftOut(line) ? spaces(line) : line)),
  }));
  return { ...input, source: { ...input.source, passages } };
}
