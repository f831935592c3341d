import { distance } from 'fastest-levenshtein';
import type { Cursor } from './cursor';
import { evaluate } from './evaluate';
import { type Condition, type MetaEntry, type Pattern, ROLES, type Rule } from './rule';

// What NOVA accepts, and so must load, though it cannot be what was meant.

const KEYS = ['description', 'severity', 'category', 'weight', 'role'];
/** NOVA's own keys, some of which are near ours. */
const OTHER_KEYS = /^(?:author|date|version|uuid|reference|hash|attack_category|rule|note|match_.*|quiet_.*)$/;
const VALUES: Record<string, string[]> = {
  severity: ['low', 'medium', 'high', 'critical'],
  role: [...ROLES],
};
/** Each further pattern doubles the cases to try. */
const MAX_PATTERNS_TRIED = 12;
const MATCHED = [{ start: 0, end: 1 }];

export function warnOfMeta(cursor: Cursor, key: string, { value, at }: MetaEntry): void {
  const meant = KEYS.find(
    (known) => distance(key, known) <= (known.length > 6 ? 2 : 1) || sortedLetters(key) === sortedLetters(known),
  );
  if (meant && !KEYS.includes(key) && !OTHER_KEYS.test(key))
    cursor.warn(`"${key}" is not a key, so it has no effect`, `Write "${meant}"`, at);
  const allowed = Object.hasOwn(VALUES, key) ? VALUES[key] : undefined;
  if (allowed && !allowed.includes(value.toLowerCase()))
    cursor.warn(`"${value}" is not a ${key}, so the default applies`, `Use one of: ${allowed.join(', ')}`, at);
}

/** A letter before the start of the text, one after its end, or a class with nothing in it. */
export function warnOfRegex(cursor: Cursor, source: string, at: number): void {
  const plain = source
    .replace(/\[\^\\([sdw])\\\1\]/gi, '\0')
    .replace(/\\.|\[(?:\\.|[^\]])*\]/g, (token) => (/^\\[bBAZzsnrW]/.test(token) || token[0] === '[' ? '.' : 'a'));
  if (/[\w ]\^|\$[\w ](?![*?{])|\0(?![*?{])/.test(plain) && !plain.includes('|'))
    cursor.warn('This regex can never match', 'Write \\^ or \\$ for the sign itself', at);
}

export function warnOfRule(
  cursor: Cursor,
  { name, condition, patterns, weight, role, meta }: Rule,
  at: { condition: number; weight?: number },
): void {
  if (!canHold(condition, patterns))
    cursor.warn(
      `${name} can never match: nothing satisfies its condition`,
      'Check its counts, and each "not"',
      at.condition,
    );
  if (evaluate(condition, () => []))
    cursor.warn(
      `${name} matches every text that has none of its patterns`,
      'Join the "not" to a pattern that must be there',
      at.condition,
    );
  if (weight === 0 && role !== 'context' && meta.has('weight'))
    cursor.warn(`${name} weighs nothing, so it can never alarm`, 'Give it 30 or more to alarm by itself', at.weight);
}

function canHold(condition: Condition, patterns: readonly Pattern[]): boolean {
  const holdsFor = (matches: number): boolean | undefined =>
    evaluate(condition, (pattern) =>
      patterns.indexOf(pattern) >= MAX_PATTERNS_TRIED
        ? undefined
        : (matches >> patterns.indexOf(pattern)) & 1
          ? MATCHED
          : [],
    );
  for (let matches = 2 ** Math.min(patterns.length, MAX_PATTERNS_TRIED) - 1; matches >= 0; matches--)
    if (holdsFor(matches) !== false) return true;
  return false;
}

function sortedLetters(word: string): string {
  return [...word].sort().join('');
}
