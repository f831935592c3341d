import type { FromContent } from '../../schema/protocol';
import type { Report } from '../../schema/report';
import type { Cut, Passage } from '../../schema/source';
import { fingerprintsIn } from '../../screen/dismissal';
import { textSource } from '../../sources/text';
import { placeLabel } from '../../text/labels';
import { siteOf } from '../../text/sites';
import { overlaps, sliceOf } from '../../text/spans';
import { screenSource } from '../screener';
import { addToHistory, factsOf, type NewEntry } from '../storage/history';

/** A document that something was withheld in. */
interface Page {
  tabId: number;
  documentId: string;
  url: string;
  /** The address of the tab's top page, which is the one that the agent opened. */
  topAddress?: string;
}

const MAX_CUTS = 100;
const MAX_WORDS = 4000;
const MAX_ADDRESS = 500;

/** In an agent's browser nobody watches, so every cut is kept with its page and its words. */
export function recordCuts(
  page: Page,
  report: Report,
  cuts: readonly Cut[],
  passages: readonly Passage[],
  place?: string,
): Promise<void> {
  const address = page.topAddress ?? page.url;
  const frame = address === page.url ? '' : ` In the frame ${page.url.slice(0, MAX_ADDRESS)}`;
  const entries = cuts.slice(0, MAX_CUTS).flatMap((cut): NewEntry[] => {
    const passage = passages.find(({ id }) => id === cut.passage);
    if (!passage) return [];
    const findings = report.findings.filter((found) => found.passage === cut.passage && overlaps(found.span, cut.span));
    const words = (findings.find(({ decoded }) => decoded)?.decoded ?? sliceOf(passage.text, cut.span)).slice(
      0,
      MAX_WORDS,
    );
    const own = { ...report, findings };
    const reason = findings[0]?.description ?? 'Suspicious, short of an alarm';
    return [
      {
        ...factsOf(own),
        found: [`${reason}. ${place ?? placeLabel(passage)}.${frame}`],
        site: siteOf(address),
        source: 'page',
        outcome: 'shielded',
        text: `${page.documentId} ${words.replace(/\d+/g, '')}`,
        withheld: { address: address.slice(0, MAX_ADDRESS), words, fingerprints: fingerprintsIn(own, [cut]) },
      },
    ];
  });
  return addToHistory(page.tabId, entries);
}

export async function recordSuppressed(
  { channel, text }: FromContent & { type: 'suppressed' },
  page: Page,
): Promise<void> {
  const source = textSource(text);
  const { report, identify } = await screenSource(source, { profile: 'browsing', withModels: false });
  const place = { dialog: 'A dialog', console: 'A console message', tool: "A page's tool" }[channel];
  await recordCuts(
    page,
    report,
    [identify({ passage: 0, span: { start: 0, end: text.length } })],
    source.passages,
    place,
  );
}
