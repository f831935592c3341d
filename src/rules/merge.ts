import type { RuleFile } from '../schema/settings';

const RULE_NAME = /(?<=^\s*rule[ \t]+)\w+/gim;

/** `nameOf` gives one of their rules' new name. */
type Merged = { files: RuleFile[]; nameOf(rule: string): string };

/** Others' files, as they can stand beside one's own: a file or a rule whose name is taken gets a number. */
export function renamedBeside(mine: readonly RuleFile[], theirs: readonly RuleFile[]): Merged {
  const textOf = ({ source }: RuleFile): string => source.replace(/\s+/g, ' ').trim();
  const added = theirs.filter((file) => !mine.some((own) => textOf(own) === textOf(file)));
  const free = (taken: readonly string[], name: string, numbered: (number: number) => string, number = 2): string =>
    taken.includes(name.toLowerCase()) ? free(taken, numbered(number), numbered, number + 1) : name;
  const namesOf = (files: readonly RuleFile[]): string[] => files.map(({ name }) => name.toLowerCase());
  const ruleNames = [...mine, ...added].flatMap(rulesIn).map((name) => name.toLowerCase());
  const nameOf = (rule: string): string =>
    mine.flatMap(rulesIn).includes(rule) ? free(ruleNames, rule, (n) => `${rule}_${n}`) : rule;
  const files = added.map(({ name, source }) => ({
    name: namesake(mine, name)
      ? free(namesOf([...mine, ...added]), name, (n) => name.replace(/(?=\.nov$|$)/i, `-${n}`))
      : name,
    source: source.replace(RULE_NAME, nameOf),
  }));
  return { files, nameOf };
}

export function rulesIn({ source }: RuleFile): string[] {
  return source.match(RULE_NAME) ?? [];
}

export function namesake(files: readonly RuleFile[], name: string): RuleFile | undefined {
  return files.find((file) => file.name.toLowerCase() === name.toLowerCase());
}
