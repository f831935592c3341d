import { SEVERITIES } from '../schema/alarm';
import type { Severity } from '../schema/report';
import type { RuleFile } from '../schema/settings';
import { Cursor, type RuleError } from './cursor';
import { linearEngine, type RegexEngine } from './keywords';
import { parseCondition } from './parse-condition';
import { parseMetaEntry, parsePattern } from './parse-entries';
import { type Condition, type MetaEntry, type Pattern, ROLES, type Rule, type Section, TAGS, type Tag } from './rule';
import { warnOfMeta, warnOfRule } from './warnings';

const MAX_RULE_FILE_CHARACTERS = 2_000_000;

const SECTIONS = ['meta', 'keywords', 'semantics', 'llm', 'condition'];
const SECTION_HEADER = /(meta|keywords|semantics|llm|condition)[ \t]*:|(\w+)[ \t]*:(?=[ \t]*(?:$|[\r\n#]))/iy;
const RULE_START = /rule[ \t]+(\w+)(?:(?!#|\/\/)[^{\r\n])*/iy;
const RULE_FOLLOWS = /rule[ \t]+\w+[^{\r\n]{0,200}\s{0,200}\{/iy;
const DEFAULT_WEIGHTS: Record<Severity, number> = { low: 30, medium: 40, high: 60, critical: 90 };
/** A rule this heavy is taken to name harm, unless its tags say otherwise. */
const HARM_WEIGHT = 45;

/** Parses `.nov` files, or throws a `RuleError` at the first fault. Rule names must differ from those in `taken`. */
export function parseRules(
  files: readonly RuleFile[],
  engine: RegexEngine = linearEngine,
  taken: readonly Rule[] = [],
  warnings?: RuleError[],
): Rule[] {
  const names = new Set(taken.map((rule) => rule.name));
  return files.flatMap(({ name, source }) => {
    const cursor = new Cursor(name, source, warnings);
    if (source.length > MAX_RULE_FILE_CHARACTERS)
      cursor.fail(`The file is over ${MAX_RULE_FILE_CHARACTERS.toLocaleString('en')} characters`, 'Split it', 0);
    return parseFile(cursor, engine, names);
  });
}

function parseFile(cursor: Cursor, engine: RegexEngine, names: Set<string>): Rule[] {
  const rules: Rule[] = [];
  while (!cursor.atEnd) {
    const at = cursor.position;
    // A sentence of prose may start with "Rule" too.
    const name = cursor.peek(/rule[ \t]/y) || cursor.peek(RULE_FOLLOWS) ? cursor.take(RULE_START)?.[1] : undefined;
    if (name) {
      if (names.has(name))
        cursor.fail(
          `Another rule is already named ${name}`,
          "Rename this one: the built-in rules' names are taken too",
          at,
        );
      names.add(name);
      rules.push(parseRule(cursor, name, engine, at));
    } else if (cursor.peek(SECTION_HEADER)?.[1] || cursor.peek(/[${}]|.*\{[ \t]*$/my)) {
      cursor.unexpected('a rule', 'Start each one with "rule Name {" and check the braces of the one before');
    } else {
      // NOVA ignores prose between rules.
      cursor.take(/.+/y);
    }
  }
  if (rules.length === 0) cursor.fail('The file holds no rule', 'Start one with "rule Name {"', 0);
  return rules;
}

function parseRule(cursor: Cursor, name: string, engine: RegexEngine, at: number): Rule {
  cursor.expect(/\{/y, '"{"', `Open the rule as "rule ${name} {"`);
  const meta = new Map<string, MetaEntry>();
  const patterns: Pattern[] = [];
  const seen = new Set<string>();
  let conditionCursor: Cursor | undefined;
  const inSection = (): boolean =>
    !cursor.atEnd && !cursor.peek(/\}/y) && !cursor.peek(SECTION_HEADER) && !cursor.peek(RULE_FOLLOWS);

  while (!cursor.take(/\}/y)) {
    const section = parseHeader(cursor, name, seen);
    if (section === 'condition') {
      // Sections come in any order, so the condition is read once all the patterns are known.
      conditionCursor = cursor.clone();
      while (inSection()) cursor.take(/[^\s}#]+/y);
    }
    while (inSection()) {
      if (section === 'meta') {
        const entry = parseMetaEntry(cursor);
        if (entry) meta.set(...entry);
        if (entry && cursor.warnings) warnOfMeta(cursor, ...entry);
      } else patterns.push(parseUniquePattern(cursor, section as Section, engine, patterns));
    }
  }
  if (patterns.length === 0)
    cursor.fail(`${name} has no pattern`, 'Add one under "keywords:", "semantics:" or "llm:"', at);
  if (!conditionCursor) return cursor.fail(`${name} has no condition`, 'Add "condition:" and, say, "any of them"', at);
  const places = { condition: conditionCursor.position, weight: meta.get('weight')?.at };
  const rule = {
    name,
    patterns,
    condition: parseWholeCondition(conditionCursor, patterns),
    ...describe(cursor, name, meta),
  };
  if (cursor.warnings) warnOfRule(cursor, rule, places);
  return rule;
}

function parseHeader(cursor: Cursor, rule: string, seen: Set<string>): string {
  const at = cursor.position;
  const header = cursor.expect(
    SECTION_HEADER,
    'a section or "}"',
    `Start a section such as "keywords:", or close ${rule} with "}"`,
  );
  const section = (header[1] ?? header[2] ?? '').toLowerCase();
  if (!SECTIONS.includes(section)) cursor.fail(`"${section}" is not a section`, `Use ${SECTIONS.join(', ')}`, at);
  if (seen.has(section)) cursor.fail(`${rule} has a second "${section}" section`, 'Merge the two', at);
  seen.add(section);
  return section;
}

function parseUniquePattern(cursor: Cursor, section: Section, engine: RegexEngine, others: Pattern[]): Pattern {
  const at = cursor.position;
  const pattern = parsePattern(cursor, section, engine);
  if (others.some((other) => other.name === pattern.name)) {
    cursor.fail(`$${pattern.name} is defined twice`, 'Give each pattern of a rule its own name', at);
  }
  return pattern;
}

function parseWholeCondition(cursor: Cursor, patterns: Pattern[]): Condition {
  const condition = parseCondition(cursor, patterns);
  if (!cursor.peek(/\}/y) && !cursor.peek(SECTION_HEADER)) {
    cursor.unexpected(
      '"and", "or" or the end of the rule',
      'Join terms with "and" or "or", and balance the parentheses',
    );
  }
  return condition;
}

function describe(
  cursor: Cursor,
  name: string,
  entries: Map<string, MetaEntry>,
): Omit<Rule, 'name' | 'patterns' | 'condition'> {
  const meta = new Map([...entries].map(([key, entry]) => [key, entry.value]));
  // NOVA checks no meta value, so a severity or role that we do not know must not fail the file.
  const severity = SEVERITIES.find((known) => known === meta.get('severity')?.toLowerCase()) ?? 'medium';
  const role = ROLES.find((known) => known === meta.get('role')?.toLowerCase()) ?? 'plain';
  const given = entries.get('weight');
  if (given && !/^(?:100|\d\d?)$/.test(given.value))
    cursor.fail(`"${given.value}" is not a weight`, 'Use a whole number from 0 to 100', given.at);
  const weight = given ? Number(given.value) : DEFAULT_WEIGHTS[severity];
  const category = meta.get('category') ?? meta.get('attack_category') ?? 'uncategorised';
  const named = TAGS.filter((tag) => meta.get('tags')?.toLowerCase().split(/\W+/).includes(tag));
  const usual: Tag[] = weight >= HARM_WEIGHT ? ['steers', 'harm'] : ['steers'];
  const tags = named.length > 0 ? named : usual;
  return { meta, severity, weight, role, tags, category, description: meta.get('description') ?? name };
}
