import { browser } from 'wxt/browser';
import { storage } from 'wxt/utils/storage';
import type { FromUi } from '../../schema/protocol';
import type { Report } from '../../schema/report';
import type { ContextCheckView } from '../../schema/views';
import { lostParts, type Marker, tokenSource, withMarkers } from '../../text/recall';
import { halves } from '../../text/split-markdown';
import { currentSettings } from '../screener';
import { writeForAgent } from './copy-out';

const QUESTION = 'Before we go on, please list each numbered marker above with its value, and nothing else.';
/** An agent that loses part of so short a text has another fault. */
const LEAST_CHARACTERS = 400;

/** One check at a time, since there is one clipboard. It is kept until it ends or the browser closes. */
interface Check {
  parts: string[];
  part: number;
  report: Report;
  site: string;
  tabId?: number;
  title?: string;
  isPrivate: boolean;
  markers: Marker[];
  copied: ContextCheckView['copied'];
  lost?: string[];
  failures: number;
}

const stored = storage.defineItem<Check>('session:context-check');

export function startContextCheck(
  text: string,
  report: Report,
  site: string,
  { id, title, incognito }: chrome.tabs.Tab,
): Promise<void> {
  return copyMarked({
    parts: [text],
    part: 0,
    report,
    site,
    tabId: id,
    title,
    isPrivate: incognito,
    markers: [],
    copied: 'marked',
    failures: 0,
  });
}

/** Text from a private window goes with the last such window. */
export async function forgetPrivateCheck(): Promise<void> {
  if (!(await stored.getValue())?.isPrivate) return;
  if (!(await browser.windows.getAll()).some(({ incognito }) => incognito)) await stored.removeValue();
}

export async function contextCheckView(): Promise<ContextCheckView | undefined> {
  const [check, { recall }] = await Promise.all([stored.getValue(), currentSettings()]);
  if (!check) return undefined;
  const { parts, part, copied, lost, failures, tabId, title, site } = check;
  const characters = parts[part]?.length ?? 0;
  const offersSplit = recall.fail_compact > 0 && failures >= recall.fail_compact && characters > LEAST_CHARACTERS;
  return { part: part + 1, parts: parts.length, characters, copied, lost, offersSplit, tabId, source: title || site };
}

export async function checkReply(reply: string): Promise<void> {
  const check = await current();
  if (reply.includes(QUESTION)) throw new Error("That is the copy itself. Paste only the agent's reply.");
  const lost = lostParts(check.markers, reply);
  await stored.setValue({ ...check, lost, failures: lost.length > 0 ? check.failures + 1 : 0 });
}

export async function stepContextCheck(step: Extract<FromUi, { type: 'stepContextCheck' }>['step']): Promise<void> {
  if (step === 'end') return stored.removeValue();
  const check = await current();
  const { parts, part } = check;
  if (step === 'marked') return copyMarked(check);
  if (step === 'next')
    return copyMarked({ ...check, part: Math.min(part + 1, parts.length - 1), failures: 0, markers: [] });
  // What this part was too long for, the later ones are too.
  if (step === 'split')
    return copyMarked({
      ...check,
      parts: [...parts.slice(0, part), ...parts.slice(part).flatMap(halves)],
      failures: 0,
      markers: [],
    });
  await writeForAgent(parts[part] ?? '', check.report, check.site);
  await stored.setValue({ ...check, copied: 'clean' });
}

async function copyMarked(check: Check): Promise<void> {
  const { recall } = await currentSettings();
  if (recall.count === 0)
    throw new Error('The context check is off. Set the number of markers above 0 in the advanced options.');
  // A part may keep its tokens when it is copied again, but never has another part's.
  const keepsTokens = recall.variant === 'fixed' && check.markers.length === recall.count;
  const tokens = keepsTokens ? check.markers.map(({ token }) => token) : tokenSource(recall)();
  const { text, markers } = withMarkers(check.parts[check.part] ?? '', tokens, recall.position);
  await writeForAgent(text, check.report, check.site, QUESTION);
  await stored.setValue({ ...check, markers, copied: 'marked', lost: undefined });
}

async function current(): Promise<Check> {
  const check = await stored.getValue();
  if (!check) throw new Error('No context check is under way. Start one with "Copy with context check".');
  return check;
}
