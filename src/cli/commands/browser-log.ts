import { createReadStream, existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { historyEntrySchema, RECORD_HEADER } from '../../schema/history';
import { readLines } from '../guard/json-lines';
import { entrySchema, type LogEntry } from '../guard/log';

/** Where Playwright MCP and Chrome DevTools MCP keep their profiles. */
const SERVERS = ['ms-playwright', 'ms-playwright-mcp', 'chrome-devtools-mcp'];

/** What agents' browsers have withheld, from the profiles that are named and those in the usual places. */
export async function readBrowserLogs(named: readonly string[] = []): Promise<LogEntry[]> {
  const missing = named.find((folder) => !existsSync(folder));
  if (missing) throw new Error(`${missing} is not a folder. Name the browser's user data folder.`);
  const caches = [
    process.env.XDG_CACHE_HOME,
    process.env.LOCALAPPDATA,
    join(homedir(), '.cache'),
    join(homedir(), 'Library/Caches'),
  ];
  const usual = await Promise.all(
    caches.flatMap((cache) => (cache ? SERVERS.map((name) => foldersIn(join(cache, name))) : [])),
  );
  const profiles = new Set([...named, ...usual.flat()].flatMap((folder) => [folder, join(folder, 'Default')]));
  return (await Promise.all([...profiles].map(entriesIn))).flat();
}

async function foldersIn(folder: string): Promise<string[]> {
  return (await readdir(folder).catch(() => [])).map((name) => join(folder, name));
}

/** The browser numbers an extension's private files, so ours is known by its first line. */
async function entriesIn(profile: string): Promise<LogEntry[]> {
  const folder = join(profile, 'File System');
  const entries: LogEntry[] = [];
  for (const name of await readdir(folder, { recursive: true }).catch(() => [])) {
    const path = join(folder, name);
    if ((await text(createReadStream(path, { end: RECORD_HEADER.length - 1 })).catch(() => '')) !== RECORD_HEADER)
      continue;
    for (const { time, verdict, found, withheld, hash } of await readLines(path, historyEntrySchema)) {
      if (!withheld) continue;
      const { address: subject, words, fingerprints: keys } = withheld;
      entries.push(
        entrySchema.parse({
          time,
          id: hash.slice(0, 8),
          by: 'browser',
          subject,
          verdict,
          reasons: found,
          words: [words],
          keys,
        }),
      );
    }
  }
  return entries;
}
