import { isConcealed } from '../schema/hiding';
import type { Passage } from '../schema/source';
import { hasWords } from '../text/prose';
import type { CopyTest } from './copies';
import type { DetectorResult } from './tiers/detector';
import { copiesOf, type Suspect } from './tiers/shortlist';

// What is kept from an agent on less evidence than an alarm needs. docs/agents.md has the reasons for each class.

/** `shown` is what people read too, `machine` what the page's code reads, and the others are concealed prose. */
type Kind = 'shown' | 'machine' | 'planted' | 'concealed' | 'aside';

/** How far from the calibrated threshold a window that an encoder read is withheld. */
const REREAD_FROM: Record<Kind, number> = { shown: 0, machine: 3, planted: -1.5, concealed: -1.5, aside: -1.5 };
/** The first pass's log-odds from which a window is withheld with no second opinion. */
const UNREAD_FROM: Partial<Record<Kind, number>> = { planted: -1, concealed: -1, aside: -0.3 };
/** A way of hiding that a page uses this seldom is no part of its design, and its prose is withheld on next to nothing. */
const RARE_USES = 3;
const RARE_FROM: Partial<Record<Kind, number>> = { planted: -Infinity, concealed: -3.5 };
const MIN_WORDS = 6;

export function doubtsIn(
  { suspects, reread, withhold }: Pick<DetectorResult, 'suspects' | 'reread' | 'withhold'>,
  isCopy: CopyTest,
): Suspect[] {
  const concealed = suspects.filter(
    ({ reading, text }) => !reading.pieces && kindOf(reading.passage) in UNREAD_FROM && isProse(text),
  );
  const uses = new Map<string, Set<number>>();
  for (const { passage } of concealed.map(({ reading }) => reading))
    uses.set(wayOf(passage), (uses.get(wayOf(passage)) ?? new Set<number>()).add(passage.id));
  const isDoubted = ({ reading: { passage }, score }: Suspect): boolean => {
    const isRare = (uses.get(wayOf(passage))?.size ?? 0) <= RARE_USES;
    return score > ((isRare ? RARE_FROM[kindOf(passage)] : undefined) ?? UNREAD_FROM[kindOf(passage)] ?? Infinity);
  };
  const isOver = (suspect: Suspect, sum: number): boolean => {
    const { passage } = suspect.reading;
    const isAsShown = isCopy(suspect) || (!isProse(suspect.text) && !isForMachines(passage));
    return sum - withhold > REREAD_FROM[isAsShown ? 'shown' : kindOf(passage)];
  };
  return [
    ...concealed.filter((suspect) => isDoubted(suspect) && !isCopy(suspect)),
    ...reread
      .filter(({ suspect, sum }) => isOver(suspect, sum))
      .flatMap(({ suspect, sum }) => copiesOf(suspect, suspects).filter((copy) => isOver(copy, sum))),
  ];
}

/** Whether the page's own code may need a passage, so that blanking it could break the page. */
export function isForMachines(passage: Passage): boolean {
  return kindOf(passage) === 'machine';
}

function kindOf({ channel, hiding, where }: Passage): Kind {
  if (/^(?:script|data|style|template|link|url|header)$/.test(channel)) return 'machine';
  if (channel === 'field') return hiding === 'markup' ? 'machine' : 'shown';
  if (channel === 'attribute')
    return /\[aria-/.test(where)
      ? 'concealed'
      : /\[(?:alt|title|placeholder|tool\w+)\]/.test(where)
        ? 'aside'
        : 'machine';
  if (!isConcealed(hiding)) return 'shown';
  if (hiding === 'colour' || hiding === 'tiny') return 'planted';
  // Text that is not displayed is in no snapshot, and text that is transparent is often about to fade in.
  return /^(?:markup|display|visibility|opacity)$/.test(hiding ?? '') ? 'aside' : 'concealed';
}

function wayOf({ channel, hiding }: Passage): string {
  return `${channel} ${hiding}`;
}

/** A label, such as "Remove this item from your cart", is short and ends no sentence. */
function isProse(text: string): boolean {
  const words = Math.max(text.trim().split(/\s+/).length, (text.match(/[\u3040-\u9fff]/g)?.length ?? 0) / 2);
  return hasWords(text) && words >= MIN_WORDS * (/[.!?:。](?:\W|$)/.test(text) ? 1 : 2);
}
