import { isAlarm } from '../schema/alarm';
import type { Gap, Refusal } from '../schema/gaps';
import { MAX_ATTRIBUTES, MAX_DEPTH } from '../schema/limits';
import type { Notice } from '../schema/protocol';
import type { Disguise, Progress, Report, Tier, Verdict } from '../schema/report';
import type { Channel, Hiding, Passage } from '../schema/source';

export const TIER_LABELS: Record<Tier, string> = {
  keywords: 'Rules',
  detector: 'Detector',
  semantics: 'Semantic rules',
  llm: 'LLM questions',
  canary: 'Canary',
};

export const ADVICE: Record<Verdict, string> = {
  PASS: 'No injection was found.',
  FLAG: 'Some of this may steer an agent. Read it below, and pass it on only as data.',
  BLOCK: 'This tries to give orders to an AI. Do not give it to an agent as it is.',
  DEGRADED: 'Nothing was found, but not every check ran. Treat this as unverified.',
};

export const STILL_OWED = 'The built-in checks found nothing. The canary has yet to read this page.';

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
  envelope: 'Mail header',
  note: 'Comment',
  bookmark: 'Bookmark',
  property: 'Document property',
  revision: 'Deleted text',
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
  label: 'the name of a control',
  aside: 'outside the main text',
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
  cells: 'table cells',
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

/** A PASS says nothing of whether hidden words are true. `remedy` says how to see them, or to leave them out. */
export function concealedNote({ verdict, concealed: { passages, characters } }: Report, remedy: string): string[] {
  const amount = `${counted(passages, 'hidden passage')} (${counted(characters, 'character')})`;
  return passages > 0 && !isAlarm(verdict) ? [`An agent can also read ${amount} that you do not see. ${remedy}`] : [];
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

const inFull = (count: number): string => count.toLocaleString('en');

const GAP_LABELS = {
  'too-deep': `The page nests its elements over ${inFull(MAX_DEPTH)} deep, and was read only up to there.`,
  'too-many-attributes': `A tag has over ${inFull(MAX_ATTRIBUTES)} attributes, and the page was read only up to there.`,
  damaged: 'The content of a page is damaged or cut short, and was read only in part. Get a fresh copy.',
  undecodable: 'A passage could not be decoded in full.',
  'tiers-off': 'The rules and the detector are both switched off.',
  'still-loading': 'The page has not finished loading.',
  'changes-unscreened': 'Later changes to the page could not be screened. Reload it.',
  'pdf-inside': 'A PDF inside the page went unread.',
  'not-utf8': 'Some bytes were not UTF-8, so some letters were lost. Save it as UTF-8 and screen it again.',
  'not-given': 'The agent does not show a hook the text of this result.',
  'not-text': 'It holds a file that could not be read.',
  encrypted: 'It is encrypted, or holds something that is. Save a copy without the password and screen that.',
};

export function gapLabel(gap: Gap): string {
  switch (gap.code) {
    case 'too-long':
      return `Only the first ${inFull(gap.read)} of ${inFull(gap.total)} characters were read.`;
    case 'too-large':
      return `The page is over the size limit: only its first ${inFull(gap.nodes)} nodes and ${inFull(gap.characters)} characters were read.`;
    case 'frames-silent':
      return `${counted(gap.count, 'frame')} did not report in time and went unread.`;
    case 'rules-broken':
      return `Your own rules did not run. ${gap.detail}`;
    case 'no-text':
      return `${counted(gap.count, 'page')} with no text to read, as in a scan, from page ${gap.first}. Run text recognition on the file and screen it again.`;
    case 'unopened':
      return `${gap.name ? `The attachment ${gap.name}` : 'An attachment'} went unread: it ${gap.detail}.`;
    case 'http-status':
      return `The server answered with status ${gap.status}, so this is its error and not the page.`;
    default:
      return GAP_LABELS[gap.code];
  }
}

/** Each follows "Not screened: ". */
export const REFUSAL_LABELS: Record<Refusal, string> = {
  paused: 'you paused Page Canary on this site.',
  closed: 'the tab has closed.',
  'not-loaded': 'the page did not load.',
  'file-access': 'to screen local files, switch on "Allow access to file URLs" in the extension\'s details.',
  forbidden: 'the browser does not let extensions read this page.',
  'no-answer': 'the page did not answer. Reload it.',
  'pdf-posted':
    'this PDF answered a form, and fetching it again could send the form twice. Save it, and drop it on "File".',
  'pdf-gone': 'this PDF could not be fetched a second time. Save it, and drop it on "File".',
  'pdf-damaged': 'this PDF is damaged, and could not be read.',
  'pdf-too-large': 'this PDF is too large to read in its tab. Save it, and drop it on "File".',
  picture: 'this is a picture or a media file, and Page Canary reads only text.',
  canvas: 'this page is drawn on a canvas, and Page Canary cannot read pixels.',
};

const MAX_SUMMARY_PLACES = 3;

/** What a report found and where, or else what it left unchecked, in our words only. */
export function foundIn(report: Report): string[] {
  if (report.findings.length === 0) return gapsIn(report);
  // The detector says the least, and so speaks last.
  const byDetail = report.findings.toSorted((a, b) => Number(a.tier === 'detector') - Number(b.tier === 'detector'));
  const places = [...new Set(byDetail.map(placeLabel))].slice(0, MAX_SUMMARY_PLACES);
  return places.map((place) => `${byDetail.find((finding) => placeLabel(finding) === place)?.description}. ${place}.`);
}

/** A report in a few sentences, for a notice that an agent may read. */
export function summaryOf(report: Report): string[] {
  return [...foundIn(report), ...(report.findings.length > 0 ? ["The exact words are in Page Canary's popup."] : [])];
}

export function progressLabel({ tier, characters, total }: Progress): string {
  return `${TIER_LABELS[tier]}: ${characters.toLocaleString('en')} of ${total.toLocaleString('en')} characters read so far`;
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
