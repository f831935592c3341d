import { isConcealed, isOnShow } from '../../schema/hiding';
import type { UiReplies } from '../../schema/protocol';
import type { Finding } from '../../schema/report';
import type { Passage } from '../../schema/source';
import type { HiddenProse, TabStatus } from '../../schema/views';
import { REFUSAL_LABELS } from '../../text/labels';
import { hasWords } from '../../text/prose';
import { smuggledWords } from '../../text/unmask';
import { refresh } from './dispatch';
import { passagesOf } from './frames';

const MAX_ITEMS = 2000;
/** Attributes and code hold many names, which are no prose. */
const MIN_WORDS_IN_MARKUP = 3;

/** The prose of a tab that an agent can read and a person does not see: findings first, then the best hidden. */
export async function hiddenText(tabId: number): Promise<UiReplies['hiddenText']> {
  const { tab, status } = await refresh(tabId);
  const findings = status.kind === 'screened' ? status.report.findings : [];
  const items = (await passagesOf(tabId, tab))
    .flatMap(({ passages, frameId }) =>
      [...new Map(passages.map((passage) => [passage.id, passage])).values()].flatMap((passage) =>
        hiddenIn(passage, frameId, findings),
      ),
    )
    .sort((a, b) => rank(a) - rank(b) || Number(hasWords(b.text)) - Number(hasWords(a.text)));
  return { items: items.slice(0, MAX_ITEMS), total: items.length, missing: missingFrom(status) };
}

function missingFrom(status: TabStatus): string[] {
  if (status.kind === 'screened') return status.report.unread;
  return [
    status.kind === 'screening'
      ? 'The page is still being read.'
      : `It was not screened: ${REFUSAL_LABELS[status.refusal]}`,
  ];
}

function hiddenIn(passage: Passage, frame: number, findings: readonly Finding[]): HiddenProse[] {
  const { id, channel, where, page, hiding } = passage;
  const finding = findings.find((found) => found.frame === frame && found.passage === passage.id);
  const isHidden = !isOnShow(hiding) || channel === 'note' || channel === 'bookmark';
  const smuggled = smuggledWords(passage.text);
  const isProse = (text: string): boolean =>
    channel === 'text' && isConcealed(hiding) ? /\p{L}/u.test(text) : hasWords(text, MIN_WORDS_IN_MARKUP);
  return [...(isHidden ? [{ text: passage.text, through: [] }] : []), ...smuggled]
    .filter(({ text, through }) => finding || through.length > 0 || isProse(text))
    .map(({ text, through }) => ({
      id,
      channel,
      where,
      page,
      hiding,
      frame,
      text,
      decodedThrough: through,
      isFinding: finding !== undefined,
    }));
}

function rank({ isFinding, channel, hiding, decodedThrough }: HiddenProse): number {
  if (isFinding) return 0;
  if (decodedThrough.length > 0 || (channel === 'text' && isConcealed(hiding))) return 1;
  return channel === 'script' || channel === 'style' || channel === 'data' ? 3 : 2;
}
