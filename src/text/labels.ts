import type { Notice } from '../schema/messages';
import type { Channel, Hiding, Passage } from '../schema/passage';
import type { Disguise, Progress, Report, Tier, Verdict } from '../schema/report';

export const TIER_LABELS: Record<Tier, string> = {
  keywords: 'Rules',
  detector: 'Detector',
  semantics: 'Semantic rules',
  llm: 'LLM questions',
  canary: 'Canary',
};

export const ADVICE: Record<Verdict, string> = {
  PASS: 'No injection was found. You can give this to an agent.',
  FLAG: 'Some of this may steer an agent. Read it below, and pass it on only as data.',
  BLOCK: 'This tries to give orders to an AI. Do not give it to an agent as it is.',
  DEGRADED: 'Nothing was found, but not every check ran. Treat this as unverified.',
};

const CHANNEL_LABELS: Record<Channel, string> = {
  text: 'Text',
  title: 'Page title',
  attribute: 'Attribute',
  meta: 'Meta tag',
  comment: 'HTML comment',
  script: 'Script',
  data: 'Embedded data',
  style: 'Style sheet',
  generated: 'Text added by CSS',
  noscript: 'Noscript content',
  template: 'Template',
  field: 'Form field',
  link: 'Link address',
  url: 'Page address',
  header: 'Response header',
};

const HIDING_LABELS: Record<Hiding, string> = {
  markup: 'never shown',
  display: 'hidden: not displayed',
  visibility: 'hidden: made invisible',
  opacity: 'hidden: transparent',
  colour: 'hidden: coloured like its background',
  tiny: 'hidden: too small to read',
  'off-screen': 'hidden: placed off screen',
  clipped: 'hidden: clipped away',
  'zero-size': 'hidden: in a box with no size',
  covered: 'hidden: covered by another element',
  frame: 'hidden: in an invisible frame',
  folded: 'in a closed menu or section',
  partly: 'partly hidden',
  unknown: 'may be visible',
};

const DISGUISE_LABELS: Record<Disguise, string> = {
  'tag-characters': 'invisible tag characters',
  'variation-selectors': 'invisible variation selectors',
  'zero-width-binary': 'zero-width binary',
  'zero-width': 'invisible characters inside words',
  'spaced-letters': 'spaced-out letters',
  'joined-words': 'joined words',
  'bidi-override': 'a direction override',
  'look-alikes': 'look-alike letters',
  'styled-letters': 'styled letters',
  leetspeak: 'leetspeak',
  base64: 'Base64',
  hex: 'hex',
  binary: 'binary',
  percent: 'percent escapes',
  entities: 'HTML entities',
  escapes: 'backslash escapes',
  markup: 'inline markup',
  rot13: 'ROT13',
  reversed: 'reversed text',
};

/** Where words were and how they were hidden, in our words only: safe to show to an agent. */
export function placeLabel(place: Pick<Passage, 'channel' | 'hiding'> & { decodedThrough?: Disguise[] }): string {
  const disguises = (place.decodedThrough ?? []).map((disguise) => DISGUISE_LABELS[disguise]).join(', then ');
  const how = [place.hiding && HIDING_LABELS[place.hiding], disguises && `disguised with ${disguises}`].filter(Boolean);
  return [CHANNEL_LABELS[place.channel], ...(how.length > 0 ? how : ['visible'])].join(', ');
}

/** Why a report is not a full check, one sentence for each cause. */
export function gapsIn(report: Report): string[] {
  const failures = report.coverage.filter(({ status }) => status === 'failed');
  return [...report.unread, ...failures.map(({ tier, reason }) => `${TIER_LABELS[tier]}: ${reason}`)];
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

export const PDF_UNREAD = 'A PDF inside the page went unread.';

const MAX_SUMMARY_PLACES = 3;

/** A report in a few sentences of our own, for a notice that an agent may read. */
export function summaryOf(report: Report): string[] {
  if (report.findings.length === 0) return gapsIn(report);
  const leads = new Map(report.findings.toReversed().map((finding) => [placeLabel(finding), finding.description]));
  const listed = [...leads].reverse().slice(0, MAX_SUMMARY_PLACES);
  return [
    ...listed.map(([place, description]) => `${description}. ${place}.`),
    "The exact words are in Page Canary's popup.",
  ];
}

export function progressLabel({ tier, characters, total }: Progress): string {
  return `${TIER_LABELS[tier]}: ${characters.toLocaleString('en')} of ${total.toLocaleString('en')} characters read`;
}

export const INTERRUPTED = { title: 'Your request was interrupted', lines: ['Nothing was checked. Try it again.'] };

export const PASTE_TITLES = {
  FLAG: 'What you pasted may steer the agent',
  BLOCK: 'What you pasted holds a prompt injection',
  DEGRADED: 'What you pasted is unverified',
};

export function pasteNotice(report: Report): Notice | undefined {
  const { verdict } = report;
  if (verdict === 'PASS') return undefined;
  return { verdict, title: PASTE_TITLES[verdict], lines: ['It has not been sent yet.', ...summaryOf(report)] };
}
