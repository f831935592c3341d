import type { Excerpt, Scope } from '../../schema/protocol';
import type { Verdict } from '../../schema/report';
import { textSource } from '../../sources/text';
import { runJob } from '../jobs';
import { screenSource } from '../screener';
import { record } from '../storage/history';
import { tell } from '../tabs/frames';
import { deliver, type Requester } from './answers';

const TITLES: Record<Verdict, string> = {
  PASS: 'No injection in the selection',
  FLAG: 'The selection may steer an agent',
  BLOCK: 'The selection holds a prompt injection',
  DEGRADED: 'The selection is unverified',
};

export async function screenSelection(requester: Requester, menuText: string): Promise<void> {
  const excerpt = (await readExcerpt(requester.tabId, requester.frameId, 'selection')) ?? plainExcerpt(menuText);
  await runJob(requester.tabId, 'excerpt', async (job) => {
    await deliver(requester, { title: 'Screening the selection…', lines: [], isPending: true }, { bySelection: true });
    const { report } = await screenSource(excerpt, job);
    const answer = { title: TITLES[report.verdict], lines: [], report };
    await deliver(requester, answer, { bySelection: true, closesGate: report.verdict === 'BLOCK' });
    void record(requester, 'selection', report, excerpt.markdown, 'told');
  });
}

export function readExcerpt(tabId: number, frameId: number, scope: Scope): Promise<Excerpt | undefined> {
  return tell(tabId, { frameId }, { type: 'excerpt', scope });
}

/** What the menu hands over from a PDF or a text field, where there is no range to read. */
export function plainExcerpt(text: string): Excerpt {
  return {
    ...textSource(text),
    markdown: text,
    frames: 0,
    editedFields: 0,
    focused: true,
  };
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
