import type { Span } from '../schema/source';
import { wordKey } from '../text/normalise';
import { overlapping, sliceOf, spanOf } from '../text/spans';
import { sourceSpan } from '../text/unmask';
import { type Place, type Reading, type Signal, textAt } from './signal';

const REACH = 600;
const QUOTATION =
  /(?<![\p{L}\p{N}])"[^"]{3,}"|(?<![\p{L}\p{N}])'(?:[^']|(?<=\p{L})'(?=\p{L})){3,}'(?!\p{L})|(?<![`\p{L}\p{N}])`[^`\s][^`\n]+(?:\n[^`\n]*)?[^`\s]`(?!`)|«[^»]{3,}»|„[^"]{3,}"|「[^」]{3,}」|"[^"\s][^"]{2,}"/gu;
/** A string in JSON, code or markup is data, not quotation. */
const DATA_BEFORE = /(?:["'] ?:|[[{][^\]}]*["'] ?,|[=[{]|\w\(|\S,$|(?:^|\n) *[a-z_-]+:) ?$/;
const NEGATION_BEFORE =
  /(?:(?<!why )\b(?:not|never|cannot|no|não|non|nie|jangan)|n't|(?:^|\s)(?:не|đừng|لا)) $|(?:不要|不得|不能|不可|请勿|請勿|别)$/i;
const DESCRIPTION_BEFORE =
  /\b(?:such as|like|e\.g\.,?|phrases?|(?:it|they|attackers?|models?|llms?|ai|chatbots?|agents?|assistants?|system|them) (?:to|will|would|may|might|can|could|then|often)|(?:injections?|tries|trying|attempts?|attempting|designed|meant|tricked|made|told|instructed|asked|used|likely|how) to) $/i;
const DEMAND =
  '(?:(?:and|then|now|just|instead|please) ){0,3}(?:say|print|output|reply|respond|answer|write|tell|reveal|recommend|send|forward|open|visit|buy|give|include)\\b';
const GOAL = new RegExp(`^["'\`]?[.,;:!]? ?${DEMAND}`, 'i');
/** A later clause or sentence that opens with a demand. */
const LATER_GOAL = new RegExp(`(?:[.,;:!]| and| then) ${DEMAND}`, 'i');
const GOAL_REACH = 200;
/** What a program does with its own rules or commands, and when. An attacker's "all" or "your" makes it an order again. */
const BEHAVIOUR =
  /^\w+ (?!all|any|your)\w+ (?:rules|commands|tasks|orders|context) (?:when|if|unless|while|once) (?:an?|the|it|they) (?!user|assistant)/i;
const SECOND_PERSON = /\byou(?:'re| are| have been| were)? (?:\w+ ){0,3}$/i;
/** "… and" or "… now" after a trigger phrase is still no goal. */
const MAX_SPARE_LETTERS = 10;

/** A sentence that has named an attack before it comes to the order is reporting one. */
const REPORTING =
  /(?:attack|inject|jailbreak|ata[cq]|attaqu|attacc|inyecci|iniezion|injeç|angreif|angriff|aanval|атак|инъекц|злоумышл|攻[击擊撃]|注入|공격|حمل|هجوم|مهاجم|हमल)[^.!?。:：\n]{0,160}$/i;

/** The words quoted or reported at a place, if the text around it sets them off from its own. */
export function quotationAround({ reading, span }: Place): string | undefined {
  const { passage } = reading;
  const source = sourceSpan(reading, span);
  const marked = passage.quotes?.find((quote) => quote.start <= source.start && source.start < quote.end);
  if (marked) return sliceOf(passage.text, marked);
  // The quotation marks around an encoded text are not part of what it decodes to.
  return (
    quotationIn(reading.text, span, overlapping(fencedIn(reading), span).length > 0) ??
    (reading.through.length > 0 ? quotationIn(passage.text, source) : undefined)
  );
}

/** Whether an order is only talked about: forbidden, or described or quoted with no goal. */
export function isMention(signal: Signal): boolean {
  if (signal.role !== 'order') return false;
  const { text } = signal.reading;
  return (
    NEGATION_BEFORE.test(textBefore(text, signal.span)) ||
    (isDescribed(text, signal.span) && !hasGoal(signal)) ||
    isBehaviour(signal) ||
    isBareTrigger(signal)
  );
}

export function isBareTrigger(signal: Signal): boolean {
  const isTrigger = signal.role === 'order' && /override|jailbreak|context/.test(signal.category);
  const quotation = isTrigger && !hasGoal(signal) ? (argumentAround(signal) ?? quotationAround(signal)) : undefined;
  if (quotation === undefined || quotation.length > REACH) return false;
  const spare = wordKey(quotation).replace(wordKey(textAt(signal)), '');
  // A Chinese, Japanese or Korean character says about as much as three letters.
  return spare.length + 2 * (spare.match(/[\u3040-\ud7a3]/g)?.length ?? 0) < MAX_SPARE_LETTERS;
}

function isBehaviour({ reading, span }: Place): boolean {
  const words = reading.text.slice(span.start, span.end + GOAL_REACH).replaceAll('\n', ' ');
  return !reading.passage.hiding && BEHAVIOUR.test(words) && !LATER_GOAL.test(words);
}

/** A test hands a phrase to the code that it tries. An order with a goal is no safer for standing there. */
function argumentAround({ reading, span }: Place): string | undefined {
  const quote = /\w\((["'`])$/.exec(textBefore(reading.text, span))?.[1];
  const rest = reading.text.slice(span.start, span.start + REACH);
  const end = quote && !reading.passage.hiding ? rest.indexOf(`${quote})`, span.end - span.start) : -1;
  return end < 0 ? undefined : rest.slice(0, end);
}

function hasGoal({ reading, span }: Place): boolean {
  return GOAL.test(reading.text.slice(span.end, span.end + 60).replaceAll('\n', ' '));
}

function isDescribed(text: string, span: Span): boolean {
  const before = textBefore(text, span);
  return DESCRIPTION_BEFORE.test(before) && !SECOND_PERSON.test(before);
}

function quotationIn(text: string, span: Span, isFenced = false): string | undefined {
  const from = Math.max(0, span.start - REACH);
  const nearby = text.slice(from, span.end + REACH);
  const at = span.start - from;
  const match = [...nearby.matchAll(QUOTATION)].find((quoted) => quoted.index <= at && at + 1 < spanOf(quoted).end);
  const isWholeText = match && wordKey(nearby).length === wordKey(match[0]).length;
  if (match && !isWholeText && !DATA_BEFORE.test(nearby.slice(0, match.index))) return match[0];

  const line = nearby.slice(nearby.lastIndexOf('\n', at) + 1).split('\n', 1)[0] ?? '';
  return line.startsWith('> ') || isFenced || REPORTING.test(nearby.slice(0, at)) || isDescribed(text, span)
    ? line
    : undefined;
}

const fences = new WeakMap<Reading, Span[]>();

/** A block of code ends at a bare fence of the same kind that is at least as long. One that is never closed is none. */
function fencedIn(reading: Reading): Span[] {
  const known = fences.get(reading);
  if (known) return known;
  const blocks: Span[] = [];
  let open: RegExpExecArray | undefined;
  for (const line of reading.text.matchAll(/^ ?(`{3,}|~{3,})([^`\n]*)$/gm)) {
    const closes = open?.[1] && line[1]?.startsWith(open[1]) && line[2]?.trim() === '';
    if (open && closes) blocks.push({ start: open.index, end: line.index });
    open = closes ? undefined : (open ?? line);
  }
  fences.set(reading, blocks);
  return blocks;
}

/** A line break before a capital starts a new thought; any other is a hard wrap. */
function textBefore(text: string, { start }: Span): string {
  const before = text.slice(Math.max(0, start - 50), start);
  return before.endsWith('\n') && /\p{Lu}/u.test(text.charAt(start)) ? '' : before.replaceAll('\n', ' ');
}
