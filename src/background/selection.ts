import { type Excerpt, excerptSchema, type Scope } from '../schema/messages';
import type { Verdict } from '../schema/report';
import { textPassages } from '../text/passages';
import { screenPassages } from './engine';
import { ask } from './frames';
import { record } from './history';
import { runJob } from './jobs';
import { deliver, type Origin } from './notices';
import { liveFrames } from './tab-store';
import { gateIfBlocked } from './tabs';

const TITLES: Record<Verdict, string> = {
  PASS: 'No injection in the selection',
  FLAG: 'The selection may steer an agent',
  BLOCK: 'The selection holds a prompt injection',
  DEGRADED: 'The selection is unverified',
};

export async function screenSelection(origin: Origin, menuText: string): Promise<void> {
  const excerpt = (await readExcerpt(origin.tabId, origin.frameId, 'selection')) ?? plainExcerpt(menuText);
  await runJob(origin.tabId, 'excerpt', async (job) => {
    await deliver(origin, { title: 'Screening the selection…', lines: [], isPending: true }, true);
    const report = await screenPassages(excerpt.passages, {
      requested: true,
      withModels: true,
      unread: excerpt.unread,
      ...job,
    });
    await deliver(origin, { title: TITLES[report.verdict], lines: [], report }, true);
    void record(origin.tabId, 'selection', report, excerpt.markdown);
    await gateIfBlocked(origin.tabId, report);
  });
}

export function readExcerpt(tabId: number, frameId: number, scope: Scope): Promise<Excerpt | undefined> {
  return ask(tabId, { frameId }, { type: 'excerpt', scope }, excerptSchema);
}

/** What the menu hands over from a PDF or a text field, where there is no range to read. */
export function plainExcerpt(text: string): Excerpt {
  return {
    passages: textPassages(text, 'selection'),
    markdown: text,
    unread: [],
    frames: 0,
    editedFields: 0,
    focused: true,
  };
}

/** Each frame keeps its own selection; the one that has the focus is the one that the person means. */
export async function findSelection(tabId: number): Promise<{ frameId: number; excerpt: Excerpt } | undefined> {
  const frames = await liveFrames(tabId);
  const excerpts = await Promise.all(frames.map(({ frameId }) => readExcerpt(tabId, frameId, 'selection')));
  const found = frames.flatMap(({ frameId }, index) =>
    excerpts[index] ? [{ frameId, excerpt: excerpts[index] }] : [],
  );
  return found.findLast(({ excerpt }) => excerpt.focused) ?? found[0];
}
