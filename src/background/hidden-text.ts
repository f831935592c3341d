import { isConcealed, isOnShow } from '../schema/hiding';
import type { Passage } from '../schema/passage';
import type { Finding } from '../schema/report';
import type { HiddenProse, UiReplies } from '../schema/views';
import { isInvisible } from '../screen/concealment';
import { hasWords } from '../text/prose';
import { unmask } from '../text/unmask';
import { passagesOf } from './frames';
import { liveFrames } from './tab-store';

const MAX_ITEMS = 200;
const MAX_CHARACTERS = 500;
const MIN_WORDS = 4;

/** The prose of a tab that an agent can read and a person does not see: findings first, then the best hidden. */
export async function hiddenText(tabId: number, findings: readonly Finding[]): Promise<UiReplies['hiddenText']> {
  const frames = await liveFrames(tabId);
  const lists = await Promise.all(
    frames.map(async ({ documentId, frameId }) => {
      const passages = (await passagesOf(tabId, documentId)) ?? [];
      return passages.flatMap((passage) => hiddenIn(passage, frameId, findings));
    }),
  );
  const items = lists.flat().sort((a, b) => rank(a) - rank(b));
  return { items: items.slice(0, MAX_ITEMS), total: items.length };
}

function hiddenIn(
  { quotes: _quotes, ...passage }: Passage,
  frame: number,
  findings: readonly Finding[],
): HiddenProse[] {
  const finding = findings.find((found) => found.frame === frame && found.passage === passage.id);
  const isHidden = !isOnShow(passage.hiding) && passage.hiding !== 'partly';
  const smuggled = /\p{Default_Ignorable_Code_Point}/u.test(passage.text)
    ? unmask(passage.text).readings.filter(({ through }) => isInvisible(through))
    : [];
  // A long passage is shown from its finding on, so that the cut cannot hide it.
  const start = finding && finding.span.end > MAX_CHARACTERS ? finding.span.start : 0;
  return [...(isHidden ? [{ text: passage.text.slice(start), through: [] }] : []), ...smuggled]
    .filter(({ text }) => finding || hasWords(text, MIN_WORDS))
    .map(({ text, through }) => ({
      ...passage,
      frame,
      text: text.length > MAX_CHARACTERS ? `${text.slice(0, MAX_CHARACTERS)}…` : text,
      decodedThrough: through,
      isFinding: finding !== undefined,
    }));
}

function rank({ isFinding, channel, hiding, decodedThrough }: HiddenProse): number {
  if (isFinding) return 0;
  if (decodedThrough.length > 0 || (channel === 'text' && isConcealed(hiding))) return 1;
  return channel === 'script' || channel === 'style' || channel === 'data' ? 3 : 2;
}
