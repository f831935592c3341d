import { type Changes, type Config, parseConfig, settingsFrom, withChanges } from '../../schema/config';
import type { RuleFile, Settings } from '../../schema/settings';
import { counted } from '../../text/labels';
import { askWorker } from '../ask-worker';
import { FIELDS, type FieldKey, valueIn } from './fields';

/** What an import would change, and the ways to go on. Each choice gives a sentence that says what was done. */
export interface Proposal {
  title: string;
  changes: string[];
  choices: [label: string, act: () => Promise<string>][];
}

/** Imports at once unless a file of yours would be overwritten. */
export async function importRules(mine: RuleFile[], added: RuleFile[]): Promise<Proposal | string> {
  const save = (kept: RuleFile[], files: RuleFile[]) => async (): Promise<string> => {
    await askWorker({ type: 'saveRules', files: [...kept, ...files] });
    return `Imported ${counted(files.length, 'file')}.`;
  };
  const others = mine.filter((file) => !namesake(added, file));
  const clashes = added.filter((file) => (namesake(mine, file)?.source ?? file.source) !== file.source);
  if (clashes.length === 0) return save(others, added)();
  const renamed = added.map((file) =>
    clashes.includes(file) ? { ...file, name: freeName(file.name, [...mine, ...added]) } : file,
  );
  const choices: Proposal['choices'] = [['Replace mine', save(others, added)]];
  // Two rules cannot share a name.
  if (!clashes.flatMap(rulesIn).some((name) => mine.flatMap(rulesIn).includes(name)))
    choices.push([
      'Keep both',
      save(
        mine.filter((file) => !namesake(renamed, file)),
        renamed,
      ),
    ]);
  return {
    title: `You already have ${clashes.map(({ name }) => name).join(', ')}.`,
    changes: fileChanges(mine, [...others, ...added]),
    choices,
  };
}

export async function importSettings({ name, source }: RuleFile): Promise<Proposal | string> {
  const [mine, theirs] = [parseConfig(await askWorker({ type: 'export' }), 'Your settings'), parseConfig(source, name)];
  const { fault } = await askWorker({ type: 'tryRules', files: theirs.rules, text: '' });
  if (fault) throw new Error(fault.message);
  const [before, after] = [mine, theirs].map(({ changes }) => settingsFrom(changes, name)) as [Settings, Settings];
  const changes = [...settingChanges(before, after), ...fileChanges(mine.rules, theirs.rules)];
  if (changes.length === 0) return `${name} holds what you have already.`;
  const store =
    ({ changes, rules }: Config) =>
    async (): Promise<string> => {
      await askWorker({ type: 'import', name, text: JSON.stringify({ ...changes, rules }) });
      return `Imported ${name}.`;
    };
  return {
    title: `Replacing yours with ${name} would change the following. Merging takes only what the file sets, and keeps your lists and other rule files.`,
    changes,
    choices: [
      ['Replace mine', store(theirs)],
      ['Merge with mine', store(merged(mine, theirs))],
    ],
  };
}

function merged(mine: Config, theirs: Config): Config {
  const lists: Changes = {};
  for (const [key, list] of Object.entries(theirs.changes)) {
    const own = mine.changes[key];
    if (Array.isArray(list) && Array.isArray(own))
      lists[key] = [...new Map([...own, ...list].map((entry) => [JSON.stringify(entry), entry])).values()];
  }
  return {
    changes: withChanges(mine.changes, { ...theirs.changes, ...lists }),
    rules: [...mine.rules.filter((file) => !namesake(theirs.rules, file)), ...theirs.rules],
  };
}

function settingChanges(before: Settings, after: Settings): string[] {
  const inWords = (value: unknown): string =>
    typeof value === 'boolean' ? (value ? 'on' : 'off') : String(value) || 'empty';
  const fields = (Object.keys(FIELDS) as FieldKey[]).flatMap((key) => {
    const [from, to] = [valueIn(before, key), valueIn(after, key)];
    if (Array.isArray(from) && Array.isArray(to))
      return listChange(
        FIELDS[key].label + (key.endsWith('_sites') ? ', each a whole host with its subdomains' : ''),
        from,
        to,
      );
    return from === to ? [] : [`${FIELDS[key].label}: from ${inWords(from)} to ${inWords(to)}.`];
  });
  const captions = ({ dismissed }: Settings): string[] => dismissed.map(({ words }) => `"${words.slice(0, 40)}"`);
  return [
    ...fields,
    ...listChange('Built-in rules that are off', before.disabled_rules, after.disabled_rules),
    ...listChange('Findings that you dismissed', captions(before), captions(after)),
  ];
}

function fileChanges(before: RuleFile[], after: RuleFile[]): string[] {
  const rewritten = after.flatMap((file) => {
    const old = namesake(before, file);
    if (!old || old.source === file.source) return [];
    return [
      listChange(`The rules in ${file.name}`, rulesIn(old), rulesIn(file))[0] ??
        `${file.name}: the same rules, with other text.`,
    ];
  });
  const names = (files: RuleFile[]): string[] => files.map(({ name }) => name.toLowerCase());
  return [...listChange('Rule files', names(before), names(after)), ...rewritten];
}

function rulesIn({ source }: RuleFile): string[] {
  return source.match(/(?<=^\s*rule[ \t]+)\w+/gim) ?? [];
}

function listChange(label: string, before: string[], after: string[]): string[] {
  const only = (verb: string, these: string[], others: string[]): string[] => {
    const extra = [...new Set(these)].filter((entry) => !others.includes(entry));
    return extra.length > 0
      ? [`${verb} ${extra.slice(0, 10).join(', ')}${extra.length > 10 ? ` and ${extra.length - 10} more` : ''}`]
      : [];
  };
  const parts = [...only('add', after, before), ...only('remove', before, after)];
  return parts.length > 0 ? [`${label}: ${parts.join('; ')}.`] : [];
}

function namesake(files: RuleFile[], { name }: RuleFile): RuleFile | undefined {
  return files.find((file) => file.name.toLowerCase() === name.toLowerCase());
}

function freeName(name: string, taken: RuleFile[], number = 2): string {
  const next = name.replace(/(?=\.nov$|$)/i, `-${number}`);
  return namesake(taken, { name: next, source: '' }) ? freeName(name, taken, number + 1) : next;
}
