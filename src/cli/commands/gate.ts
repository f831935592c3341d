import { closedGates, idNamed, liftGate } from '../guard/gates';
import { type LogEntry, readLog } from '../guard/log';
import { printable } from '../output';
import { ownCommand } from '../own-command';
import { allow } from './allow';

export async function listGates(): Promise<string> {
  const log = await readLog();
  const lines = (await closedGates()).map(({ id, tool, until }) =>
    printable(
      `${id}  after ${tool}, until ${until}  ${log.findLast(({ session }) => session === id)?.project ?? ''}`.trimEnd(),
    ),
  );
  return lines.join('\n') || 'No session is gated.';
}

export async function lift(name: string): Promise<string> {
  return (await liftGate(name))
    ? 'The gate is lifted.'
    : 'That session is not gated. "page-canary gate list" shows those that are.';
}

export async function show(name: string | undefined): Promise<string> {
  const { id, alarms } = await alarmsNamed(name);
  const entries = alarms.map(({ verdict, source, time, reasons, words, outcome }, index) =>
    [
      `${index + 1}. ${verdict} on ${source}, ${time}`,
      ...reasons.map((reason) => `   Why: ${reason}`),
      ...words.map((text) => `   ${outcome === 'withheld' ? 'Withheld' : 'Warned of'}: ${text}`),
    ]
      .map(printable)
      .join('\n'),
  );
  return [...entries, `If one is harmless, run: ${ownCommand('gate', 'allow', id)} NUMBER`].join('\n\n');
}

/** With no number, the last BLOCK, which closed the gate, or else the last alarm. */
export async function allowAlarm(name: string | undefined, number: string | undefined): Promise<string> {
  const { alarms } = await alarmsNamed(name);
  const alarm =
    number === undefined
      ? (alarms.findLast(({ verdict }) => verdict === 'BLOCK') ?? alarms.at(-1))
      : alarms[Number(number) - 1];
  if (!alarm) throw new Error(`That session has no alarm ${number}. Give a number from 1 to ${alarms.length}.`);
  return allow(alarm);
}

async function alarmsNamed(name: string | undefined): Promise<{ id: string; alarms: LogEntry[] }> {
  const log = (await readLog()).filter(({ outcome }) => outcome === 'withheld' || outcome === 'warned');
  const id = name === undefined ? (log.findLast(({ session }) => session)?.session ?? '') : idNamed(name);
  const alarms = log.filter(({ session }) => session === id);
  if (alarms.length === 0)
    throw new Error(`The hook has found nothing${name ? ' in that session. Check the id' : ''}.`);
  return { id, alarms };
}
