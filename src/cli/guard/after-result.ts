import { isAlarm } from '../../schema/alarm';
import type { Settings } from '../../schema/settings';
import { foundIn, gapsIn } from '../../text/labels';
import { ownCommand } from '../own-command';
import type { Scope } from './before-call';
import { closeGate } from './gates';
import { addToLog, type NewEntry } from './log';
import type { Screened } from './screen-result';
import { addToSession } from './session';

export interface Result extends Pick<NewEntry, 'subject' | 'source'> {
  tool: string;
  screened: Screened;
  wasCut: boolean;
  /** The agent was kept from it altogether. */
  wasRefused?: boolean;
}

const MAX_PASSAGE = 4000;

/** Logs a result, notes it in its session, and gates that after a BLOCK. Gives sentences for the operator, and never rejects. */
export async function noteResult(result: Result, scope: Scope, settings: Settings): Promise<string[]> {
  const { screened, wasCut, wasRefused, ...call } = result;
  const { report, words, keys, hasOutside } = screened;
  const { verdict } = report;
  const isFound = wasCut || isAlarm(verdict);
  const attempt = (work: Promise<unknown>, done: string, failed: string): Promise<string> =>
    work.then(
      () => done,
      (error: Error) => `${failed}: ${error.message}`,
    );
  const facts = {
    hasReadOutside: hasOutside && !wasRefused,
    passages: isFound ? words.map((text) => text.slice(0, MAX_PASSAGE)) : [],
  };
  const outcome = wasCut ? 'withheld' : isFound ? 'warned' : 'unverified';
  const reasons =
    report.findings.length > 0 || !wasCut ? foundIn(report) : ['The detector found it suspicious, short of an alarm.'];
  const notes = await Promise.all([
    attempt(addToSession(scope.session, facts), '', 'Page Canary cannot ask before dangerous steps'),
    (isFound || gapsIn(report).length > 0) &&
      attempt(
        addToLog({ ...scope, ...call, outcome, verdict, reasons, words, keys }),
        isFound ? `To see the words, run: ${ownCommand('log')}` : '',
        'The words could not be kept',
      ),
    verdict === 'BLOCK' &&
      settings.gate_tools &&
      !wasRefused &&
      attempt(
        closeGate(scope.session, call.tool, settings.block_seconds),
        `Tool calls are withheld for ${settings.block_seconds} s. To lift that, run: ${ownCommand('gate', 'lift', scope.session)}`,
        'Tool calls could not be withheld',
      ),
  ]);
  return notes.filter((note): note is string => Boolean(note));
}

/** A name from outside is repeated to an agent only if it is too plain to hold an order. */
export function plainName(tool: string | undefined): string {
  return /^[\w.:-]{1,80}$/.exec(tool ?? '')?.[0] ?? 'a tool';
}
