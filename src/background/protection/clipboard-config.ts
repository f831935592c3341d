import type { ClipboardConfig } from '../../schema/protocol';
import { scoringPartOf } from '../../schema/settings';
import { ownCopyHashes } from '../copying/own-copies';
import type { Configuration } from '../screener';
import { inject, tell } from '../tabs/frames';
import type { PageState } from '../tabs/state';

const QUICK_SCREENER = 'quick-screener.js';

/** Marks the configuration that each document of a tab was last given. A new worker tells each once more. */
const given = new Map<number, Map<string, string>>();

/** Gives each document the rules to screen pastes or copies by, and takes them back when the need is over. */
export async function updateClipboards(
  tabId: number,
  page: PageState,
  duties: Pick<ClipboardConfig, 'pastes' | 'copies'>,
  { id, screener: { settings, ruleFiles } }: Configuration,
): Promise<void> {
  const ownCopies = duties.pastes ? await ownCopyHashes() : [];
  const config: ClipboardConfig | undefined =
    duties.pastes || duties.copies
      ? { ...duties, blocks: settings.gate_tools, settings: scoringPartOf(settings), rules: ruleFiles, ownCopies }
      : undefined;
  const configMark = config ? `${id} ${duties.pastes} ${duties.copies} ${ownCopies.at(-1)}` : '';
  // A person may paste before the page has reported. It is told again then, in case it could not yet hear.
  const early = duties.pastes && page.documentId ? [page.documentId] : [];
  const marks = new Map(
    [...Object.keys(page.documents), ...early].map((documentId) => [
      documentId,
      `${configMark} ${documentId in page.documents}`,
    ]),
  );
  for (const [documentId, mark] of marks)
    if (given.get(tabId)?.get(documentId) !== mark) void give(tabId, documentId, config);
  given.set(tabId, marks);
}

export function forgetClipboardConfigs(tabId: number): void {
  given.delete(tabId);
}

async function give(tabId: number, documentId: string, config: ClipboardConfig | undefined): Promise<void> {
  // The document answers false when it lacks the rules, which other pages never load.
  if ((await tell(tabId, { documentId }, { type: 'clipboard', config })) !== false) return;
  await inject(tabId, { documentId }, [QUICK_SCREENER]);
  await tell(tabId, { documentId }, { type: 'clipboard', config });
}
