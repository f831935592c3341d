import { isAlarm } from '../../schema/alarm';
import type { Excerpt, Scope } from '../../schema/protocol';
import type { Verdict } from '../../schema/report';
import { excerptOf } from '../../sources/text';
import { counted } from '../../text/labels';
import { screenSource } from '../screener';
import { record } from '../storage/history';
import { tell } from '../tabs/frames';
import { answerAt, type Requester } from './answers';

const TITLES: Record<Verdict, string> = {
  PASS: 'No injection in the selection',
  FLAG: 'The selection may steer an agent',
  BLOCK: 'The selection holds a prompt injection',
  DEGRADED: 'The selection is unverified',
};

export function screenSelection(requester: Requester, menuText: string): Promise<void> {
  const titles = { pending: 'Screening the selection…', failed: 'The selection was not screened' };
  return answerAt(requester, { ...titles, bySelection: true }, async (job) => {
    const excerpt = await menuSelection(requester, menuText);
    const { report } = await screenSource(excerpt, job);
    void record(requester, 'selection', report, excerpt.markdown, 'told');
    const { withheld = 0 } = excerpt;
    const shielded = `The shield is withholding ${counted(withheld, 'passage')} of it as prompt injection. This verdict is of the rest.`;
    const title =
      withheld > 0 && !isAlarm(report.verdict)
        ? 'A part of the selection is behind the shield'
        : TITLES[report.verdict];
    return { title, lines: withheld > 0 ? [shielded] : [], report, closesGate: report.verdict === 'BLOCK' };
  });
}

export function readExcerpt(tabId: number, frameId: number, scope: Scope): Promise<Excerpt | undefined> {
  return tell(tabId, { frameId }, { type: 'excerpt', scope });
}

export async function menuSelection({ tabId, frameId }: Requester, menuText: string): Promise<Excerpt> {
  return (await readExcerpt(tabId, frameId, 'selection')) ?? excerptOf(menuText);
}

/** Each frame keeps its own selection; the one that has the focus is the one that the person means. */
export async function findSelection({
  tabId,
  frames,
}: Requester): Promise<{ frameId: number; excerpt: Excerpt } | undefined> {
  const excerpts = await Promise.all(frames.map(({ frameId }) => readExcerpt(tabId, frameId, 'selection')));
  const found = frames.flatMap(({ frameId }, index) =>
    excerpts[index] ? [{ frameId, excerpt: excerpts[index] }] : [],
  );
  return found.findLast(({ excerpt }) => excerpt.focused) ?? found[0];
}
