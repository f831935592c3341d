import { existsSync } from 'node:fs';
import { applyEdits, modify } from 'jsonc-parser';
import { withListsJoined } from '../../schema/config';
import { counted } from '../../text/labels';
import { addExceptions, exceptionsPath } from '../exceptions';
import { approve } from '../guard/before-call';
import { liftGate } from '../guard/gates';
import type { LogEntry } from '../guard/log';
import { readText } from '../input';
import { asJson, printable } from '../output';
import { ownCommand } from '../own-command';
import { projectFileFor, readConfig, readProjectFile, trust } from '../project-file';
import { writeWhole } from '../write-whole';
import { describe, wholeLog } from './log';

// The commands by which the user gives their word.

const PREVIEW = 160;

export async function allowCommand(
  id: string,
  { project, browser }: { project?: boolean; browser?: string[] },
): Promise<string> {
  const entry = await entryNamed(id, browser);
  if (entry.outcome === 'asked')
    throw new Error(`${id} is a step that was asked about. To let it go ahead, run: ${ownCommand('approve', id)}`);
  return `${describe(entry)}\n\n${await allow(entry, project)}`;
}

/** Marks an entry's words as harmless, and lifts the gate that they closed. */
export async function allow(entry: LogEntry, forProject = false): Promise<string> {
  const { keys, words, source, subject = '', verdict, session, by } = entry;
  if (keys.length === 0)
    throw new Error('That entry has no words that can be allowed. If they are withheld again, allow the new entry.');
  // An address may hold a key, which must not reach a shared file.
  const site = (source || subject).replace(/(?<=^https?:\/\/)(?:[^/@]*@)?([^/?#]*).*/s, '$1').slice(0, PREVIEW);
  // An agent reads the project's file too, so the words themselves stay out of it.
  const exceptions = keys.map((key) => ({ key, words: forProject ? '' : (words[0]?.slice(0, PREVIEW) ?? ''), site }));
  const path = forProject
    ? await addToProject(entry.project ?? '.', exceptions)
    : await addExceptions(exceptions).then(exceptionsPath);
  const lifted = verdict === 'BLOCK' && session && (await liftGate(session)) ? ' The gate is lifted.' : '';
  const reload = by === 'browser' ? ' For the browser to know, run "page-canary extension FOLDER --agent" again.' : '';
  return printable(
    `What was found in ${site} is marked harmless.${lifted}${reload} To undo that, delete its lines in ${path}.`,
  );
}

async function addToProject(folder: string, dismissed: object[]): Promise<string> {
  const path = projectFileFor(folder);
  const before = await readProjectFile(folder);
  if (before && !before.config)
    throw new Error(`You have not trusted ${path}. Read it, then run: ${ownCommand('trust', folder)}`);
  const value = withListsJoined(before?.config?.changes ?? {}, { dismissed }).dismissed;
  const text = before ? await readText(path) : '{}\n';
  await writeWhole(
    path,
    applyEdits(text, modify(text, ['dismissed'], value, { formattingOptions: { insertSpaces: true, tabSize: 2 } })),
  );
  await trust(path, await readConfig(path));
  return path;
}

export async function approveCommand(id: string): Promise<string> {
  const entry = await entryNamed(id);
  const { session, outcome, time, ...facts } = entry;
  if (!session || (outcome !== 'asked' && outcome !== 'approved'))
    throw new Error(`${id} is no step that was asked about. Check the id.`);
  await approve(entry.id, { ...facts, session });
  return `${describe(entry)}\n\nApproved. The agent can now repeat that call in that session.`;
}

export async function trustCommand(folder: string, { revoke }: { revoke?: boolean }): Promise<string> {
  const path = projectFileFor(folder);
  if (!existsSync(path)) throw new Error(`There is no ${path}. Check the folder.`);
  if (revoke) return trust(path).then(() => printable(`${path} is no longer trusted.`));
  const config = await readConfig(path);
  await trust(path, config);
  const { dismissed, ...changes } = config.changes;
  return [
    printable(`Trusted ${path} as it is now. If it changes, it is passed over until you trust it again. It holds:`),
    ...Object.entries(changes).map(([key, value]) => `  ${key}: ${asJson(value)}`),
    `  ${counted(Array.isArray(dismissed) ? dismissed.length : 0, 'exception')} and ${counted(config.rules.length, 'rule file')}`,
  ].join('\n');
}

async function entryNamed(id: string, browsers?: string[]): Promise<LogEntry> {
  const entry = (await wholeLog(browsers)).findLast((logged) => logged.id === id.trim().toLowerCase());
  if (!entry) throw new Error(`The log has no entry ${id}. "page-canary log" shows the ids.`);
  return entry;
}
