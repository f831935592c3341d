import { namesake, renamedBeside, rulesIn } from '../../rules/merge';
import { type Changes, parseConfig, settingsFrom, withChanges } from '../../schema/config';
import type { RuleFile, Settings } from '../../schema/settings';
import { counted } from '../../text/labels';
import { askWorker } from '../ask-worker';
import { FIELDS, type FieldKey, valueIn } from './fields';

/** What an import would change, and the ways to go on. Each choice gives a sentence that says what was done. */
export interface Proposal {
  title: string;
  warning?: string;
  changes: string[];
  choices: [label: string, act: () => Promise<Proposal | string>][];
}

/** Imports at once unless a file of yours would be overwritten. */
export async function importRules(added: RuleFile[]): Promise<Proposal | string> {
  const stored = async (): Promise<RuleFile[]> => (await askWorker({ type: 'options' })).rules;
  const save = async (files: RuleFile[], replaces: RuleFile[]): Promise<string> => {
    await askWorker({ type: 'saveRules', files, replaces });
    return `Imported ${counted(added.length, 'file')}.`;
  };
  const mine = await stored();
  const replaced = mine.filter(({ name }) => namesake(added, name));
  const clashes = replaced.filter(({ name, source }) => namesake(added, name)?.source !== source);
  if (clashes.length === 0) return save(added, replaced);
  return {
    title: `You already have ${clashes.map(({ name }) => name).join(', ')}.`,
    changes: fileChanges(replaced, added),
    choices: [
      ['Replace mine', () => save(added, replaced)],
      ['Keep both', async () => save(renamedBeside(await stored(), added).files, [])],
    ],
  };
}

export async function importSettings(file: RuleFile, hasChanged = false): Promise<Proposal | string> {
  const { name, source: text } = file;
  const exported = await askWorker({ type: 'export' });
  const [mine, theirs] = [parseConfig(exported, 'Your settings'), parseConfig(text, name)];
  const { fault } = await askWorker({ type: 'tryRules', files: theirs.rules, text: '' });
  if (fault) throw new Error(fault.message);
  const [before, after] = [mine, theirs].map(({ changes }) => settingsFrom(changes, name)) as [Settings, Settings];
  const changes = [...settingChanges(before, after), ...fileChanges(mine.rules, theirs.rules)];
  if (changes.length === 0) return `${name} holds what you have already.`;
  const hostsWith = (given: Changes): Promise<string[]> => askWorker({ type: 'remoteHosts', changes: given });
  const [now, ...then] = await Promise.all(
    [mine.changes, theirs.changes, withChanges(mine.changes, theirs.changes)].map(hostsWith),
  );
  const hosts = [...new Set(then.flat())].filter(
    (host) => !now?.includes(host) || (after.remote_automatic && !before.remote_automatic),
  );
  const sent = after.remote_automatic ? 'Parts of the pages that you open' : 'What you ask to have screened';
  const store = (merge: boolean): Promise<string> =>
    askWorker({ type: 'import', name, text, merge }).then(() => `Imported ${name}.`);
  // Replacing must not take away anything that the preview did not list.
  const replace = async (): Promise<Proposal | string> =>
    (await askWorker({ type: 'export' })) === exported ? store(false) : importSettings(file, true);
  return {
    title: `${hasChanged ? 'Your settings have changed meanwhile, so nothing was imported yet. ' : ''}Replacing yours with ${name} would change the following. Merging takes only what the file sets, and keeps your lists and all your rule files.`,
    warning:
      hosts.length > 0 ? `Text would leave this computer. ${sent} would go to ${hosts.join(' and ')}.` : undefined,
    changes,
    choices: [
      ['Replace mine', replace],
      ['Merge with mine', () => store(true)],
    ],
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
    return from === to
      ? []
      : [
          `${FIELDS[key].label}: from ${[from, to].map((value) => FIELDS[key].choices?.[String(value)] ?? inWords(value)).join(' to ')}.`,
        ];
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
    const old = namesake(before, file.name);
    if (!old || old.source === file.source) return [];
    return [
      listChange(`The rules in ${file.name}`, rulesIn(old), rulesIn(file))[0] ??
        `${file.name}: the same rules, with other text.`,
    ];
  });
  const names = (files: RuleFile[]): string[] => files.map(({ name }) => name.toLowerCase());
  return [...listChange('Rule files', names(before), names(after)), ...rewritten];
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
