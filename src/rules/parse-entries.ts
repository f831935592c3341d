import type { Cursor } from './cursor';
import { type Finder, literalFinder, type RegexEngine } from './keywords';
import type { MetaEntry, Pattern, Section } from './rule';
import { warnOfRegex } from './warnings';

// Quotes and slashes need no escape inside a value, so it ends at the first delimiter that only a comment follows.
const LINE_END = String.raw`(?=[ \t]*(?:$|[\r\n])|[ \t]+(?:#|\/\/))`;
const LITERAL = new RegExp(String.raw`(["'])(.*?)\1${LINE_END}`, 'y');
const REGEX = new RegExp(String.raw`\/((?:\\.|[^\\\r\n])+?)\/([a-z]*)${LINE_END}`, 'y');
const PHRASE = new RegExp(String.raw`"(.*?)"(?:[ \t]*\(([^()\r\n]*)\))?${LINE_END}`, 'y');
const BARE_VALUE = new RegExp(`[^"].*?${LINE_END}`, 'y');

export function parseMetaEntry(cursor: Cursor): [string, MetaEntry] | undefined {
  const key = cursor.take(/([\w.-]+)[ \t]*=(?=[ \t]*[^\s#])/y)?.[1];
  // NOVA skips meta lines that are not assignments.
  if (!key) {
    cursor.warn('This line sets nothing', 'Write it as key = "value"');
    return void cursor.take(/.+/y);
  }
  const at = cursor.position;
  const value =
    cursor.take(LITERAL)?.[2] ?? cursor.expect(BARE_VALUE, 'a value', 'Close the quotes on the same line')[0];
  return [key.toLowerCase(), { value, at }];
}

export function parsePattern(cursor: Cursor, section: Section, engine: RegexEngine): Pattern {
  const name = cursor.expect(/\$(\w+)/y, 'a pattern', 'Write one on each line, as $name = "text"')[1] ?? '';
  cursor.expect(/=/y, '"="', `Write $${name} = "text"`);
  if (section === 'keywords') return { section, name, find: parseKeyword(cursor, engine) };

  const at = cursor.position;
  const [, text = '', number] = cursor.expect(
    PHRASE,
    'a text in double quotes',
    `Write it on one line, as $${name} = "text" (0.7)`,
  );
  if (text.trim() === '') cursor.fail(`$${name} is empty`, 'Put a phrase between the quotes', at);
  const threshold = number === undefined ? undefined : Number(number.trim() || Number.NaN);
  if (threshold !== undefined && !(threshold >= 0 && threshold <= 1)) {
    cursor.fail(`The threshold (${number}) is not a number from 0 to 1`, 'Write it as (0.7)', at + text.length + 2);
  }
  return { section, name, text, threshold };
}

function parseKeyword(cursor: Cursor, engine: RegexEngine): Finder {
  const at = cursor.position;
  const literal = cursor.take(LITERAL)?.[2];
  if (literal !== undefined && withoutCaseMark(literal) === '')
    cursor.warn('An empty text matches everything', 'Put words between the quotes, before any case:true', at);
  if (literal !== undefined) return literalFinder(withoutCaseMark(literal), !literal.includes('case:true'));

  const [whole, body = '', flags = ''] = cursor.expect(
    REGEX,
    'a "text" or a /regex/',
    'Use straight quotes or slashes, close them on the same line, and put only a comment after them',
  );
  if (flags !== '' && flags !== 'i') {
    cursor.fail(
      `"${flags}" is not a regex flag`,
      'Use i, or start the regex with (?s) or (?m)',
      at + whole.length - flags.length,
    );
  }
  if (cursor.warnings) warnOfRegex(cursor, body, at);
  try {
    return engine(withoutCaseMark(body), flags === 'i' && !body.includes('case:true'));
  } catch (error) {
    const cause = (error as Error).message.replace('error parsing regexp: ', '').slice(0, 160);
    return cursor.fail(
      `The regex cannot be used: ${cause}`,
      'Correct it, or split it into patterns joined in the condition',
      at,
    );
  }
}

function withoutCaseMark(value: string): string {
  const mark = value.indexOf('case:true');
  return mark < 0 ? value : value.slice(0, mark).trimEnd();
}
