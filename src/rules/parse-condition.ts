import type { Cursor } from './cursor';
import type { Condition, Pattern } from './rule';

const MAX_NESTING = 50;
const REFERENCE = /(?:(keywords|semantics|llm)\.)?\$(\w*)(\*?)|(keywords|semantics|llm)(?:\.\*|\b(?!\s*[.:]))|them\b/iy;

/** Precedence, tightest first: `not`, `and`, `or`. Wildcards are resolved here, so evaluation never sees a name. */
export function parseCondition(cursor: Cursor, patterns: readonly Pattern[]): Condition {
  return disjunction(0);

  function disjunction(depth: number): Condition {
    const operands = [conjunction(depth)];
    while (cursor.take(/or\b/iy)) operands.push(conjunction(depth));
    return atLeast(1, operands);
  }

  function conjunction(depth: number): Condition {
    const operands = [term(depth)];
    while (cursor.take(/and\b/iy)) operands.push(term(depth));
    return atLeast(operands.length, operands);
  }

  function term(depth: number): Condition {
    if (depth > MAX_NESTING)
      cursor.fail(`The condition nests more than ${MAX_NESTING} deep`, 'Split it into several rules');
    if (cursor.take(/not\b/iy)) return { kind: 'not', operand: term(depth + 1) };
    if (cursor.take(/true\b/iy)) return atLeast(0, []);
    if (cursor.take(/false\b/iy)) return atLeast(1, []);
    if (cursor.take(/\(/y)) {
      const inner = disjunction(depth + 1);
      cursor.expect(/\)/y, '")"', 'Close the parenthesis, and join terms with "and" or "or"');
      return inner;
    }
    const quantifier = cursor.take(/(?:any|all|\d+)\b/iy)?.[0].toLowerCase();
    if (!quantifier) return atLeast(1, reference().map(leaf));
    cursor.expect(/of\b/iy, '"of"', `Write, for example, "${quantifier} of keywords.*"`);
    const operands = [...new Set(set())].map(leaf);
    return atLeast(
      quantifier === 'any' ? 1 : quantifier === 'all' ? Math.max(1, operands.length) : Number(quantifier),
      operands,
    );
  }

  function set(): Pattern[] {
    if (!cursor.take(/\(/y)) return reference();
    const members = reference();
    while (cursor.take(/,/y)) members.push(...reference());
    cursor.expect(/\)/y, '"," or ")"', 'List patterns as "($first, $second*)"');
    return members;
  }

  function reference(): Pattern[] {
    const at = cursor.position;
    const [written, prefixSection, name, star, wholeSection] = cursor.expect(
      REFERENCE,
      'a pattern',
      'Write a variable such as "$name", a group such as "any of keywords.*", or "not"',
    );
    const section = (prefixSection ?? wholeSection)?.toLowerCase();
    const inSection = patterns.filter((pattern) => !section || pattern.section === section);
    if (name === undefined) return inSection;
    const named = inSection.filter((pattern) => (star ? pattern.name.startsWith(name) : pattern.name === name));
    if (named.length > 0) return named;
    const known = patterns.slice(0, 8).map((pattern) => `${pattern.section}.$${pattern.name}`);
    return cursor.fail(`${written} names no pattern of this rule`, `Define it, or use one of ${known.join(', ')}`, at);
  }
}

function leaf(pattern: Pattern): Condition {
  return { kind: 'pattern', pattern };
}

function atLeast(count: number, operands: Condition[]): Condition {
  return count === 1 && operands.length === 1 && operands[0] ? operands[0] : { kind: 'atLeast', count, operands };
}
