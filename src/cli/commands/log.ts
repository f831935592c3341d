import { type LogEntry, readLog } from '../guard/log';
import { asJson, printable } from '../output';
import { ownCommand } from '../own-command';
import { readBrowserLogs } from './browser-log';

export interface LogFlags {
  since?: string;
  json?: boolean;
  browser?: string[];
}

const OUTCOMES: Record<LogEntry['outcome'], string> = {
  withheld: 'Withheld',
  warned: 'Warned of',
  unverified: 'Unverified',
  asked: 'Asked first',
  denied: 'Denied',
  approved: 'Approved',
  changed: 'Tool changed',
};
const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

/** The oldest first. */
export async function wholeLog(browsers?: readonly string[]): Promise<LogEntry[]> {
  const all = await Promise.all([readLog(), readBrowserLogs(browsers)]);
  return all.flat().sort((a, b) => Date.parse(a.time) - Date.parse(b.time));
}

export async function logCommand({ since, json, browser }: LogFlags): Promise<string> {
  const start = since === undefined ? 0 : timeOf(since);
  const entries = (await wholeLog(browser)).filter(({ time }) => Date.parse(time) >= start);
  if (json) return entries.map(({ keys, ...entry }) => asJson(entry)).join('\n');
  if (entries.length === 0) return `Nothing has been logged${since ? ' in that time' : ''}.`;
  const hints = [
    entries.some(({ keys }) => keys.length > 0) && `If some words are harmless, run: ${ownCommand('allow')} ID`,
    entries.some(({ outcome }) => outcome === 'asked') &&
      `To let a step go ahead that an agent could not ask you about, run: ${ownCommand('approve')} ID`,
  ];
  return [...entries.map(describe), hints.filter(Boolean).join('\n')].join('\n\n').trimEnd();
}

export function describe({
  time,
  id,
  by,
  outcome,
  verdict,
  project,
  server,
  tool,
  subject,
  source,
  reasons,
  words,
}: LogEntry): string {
  const local = new Date(time).toLocaleString('sv').slice(0, 16);
  const rows = [
    ['Project', project],
    ['Server', server],
    ['Tool', source || tool],
    [by === 'browser' ? 'Page' : 'Call', subject],
    ...reasons.map((reason) => ['Why', reason]),
    ...words.map((text) => ['Words', text]),
  ];
  return [
    `${local}  ${OUTCOMES[outcome]} by the ${by}${verdict ? `: ${verdict}` : ''}  (${id})`.replace(
      /(changed|Approved|Unverified) by/,
      '$1 in',
    ),
    ...rows.flatMap(([name, value]) => (value ? `  ${name?.padEnd(9)}${value.replace(/\r?\n/g, ' ↵ ')}` : [])),
  ]
    .map(printable)
    .join('\n');
}

function timeOf(since: string): number {
  const given = since.trim().toLowerCase();
  const [, count, unit = ''] =
    /^(\d+(?:\.\d+)?) ?(s|sec\w*|m|min\w*|h|hours?|d|days?|w|weeks?)(?: ago)?$/.exec(given) ?? [];
  // A bare date would be taken for UTC, and the log shows local times.
  const date = /^\d{4}-\d\d-\d\d/.test(given) ? Date.parse(given.length === 10 ? `${given}T00:00` : given) : Number.NaN;
  const time = count ? Date.now() - Number(count) * (UNIT_MS[unit.charAt(0)] ?? 0) : date;
  if (Number.isNaN(time))
    throw new Error(`--since ${since} is not a time. Write 30m, 12h, 7d or 2w, or a date such as 2027-01-31.`);
  return time;
}
