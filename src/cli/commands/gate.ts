import { allow, type LogEntry, readLog } from '../guard/log';
import { closedGates, idNamed, liftGate } from '../hook/gates';
import { ownCommand } from '../hook/own-command';
import { printable } from '../output';
import { statePath } from '../state';

export async function listGates(): Promise<string> {
  const lines = (await closedGates()).map(({ id, tool, until }) => printable(`${id}  after ${tool}, until ${until}`));
  return lines.join('\n') || 'No session is gated.';
}

export async function lift(name: string): Promise<string> {
  return (await liftGate(name))
    ? 'The gate is lifted.'
    : 'That session is not gated. "page-canary gate list" shows those that are.';
}

export async function show(name: string | undefined): Promise<string> {
  const { id, alarms } = await alarmsNamed(name);
  const entries = alarms.map(({ verdict, source, time, reasons, words, wasCut }, index) =>
    [
      `${index + 1}. ${verdict} on ${source}, ${time}`,
      ...reasons.map((reason) => `   Why: ${reason}`),
      ...words.map((text) => `   ${wasCut ? 'Withheld' : 'Warned of'}: ${text}`),
    ]
      .map(printable)
      .join('\n'),
  );
  return [...entries, `If one is harmless, run: ${ownCommand('gate', 'allow', id)} NUMBER`].join('\n\n');
}

/** With no number, the last BLOCK, which closed the gate, or else the last alarm. */
export async function allowAlarm(name: string | undefined, number: string | undefined): Promise<string> {
  const { id, alarms } = await alarmsNamed(name);
  const alarm =
    number === undefined
      ? (alarms.findLast(({ verdict }) => verdict === 'BLOCK') ?? alarms.at(-1))
      : alarms[Number(number) - 1];
  if (!alarm) throw new Error(`That session has no alarm ${number}. Give a number from 1 to ${alarms.length}.`);
  await allow(alarm);
  const lifted = alarm.verdict === 'BLOCK' && (await liftGate(id)) ? ' The gate is lifted.' : '';
  return printable(
    `What was found in ${alarm.source} is marked harmless.${lifted} To undo that, delete its lines in ${statePath('allowed.jsonl')}.`,
  );
}

async function alarmsNamed(name: string | undefined): Promise<{ id: string; alarms: LogEntry[] }> {
  const log = await readLog();
  const id = name === undefined ? (log.findLast(({ session }) => session)?.session ?? '') : idNamed(name);
  const alarms = log.filter(({ session }) => session === id);
  if (alarms.length === 0)
    throw new Error(`The hook has found nothing${name ? ' in that session. Check the id' : ''}.`);
  return { id, alarms };
}
