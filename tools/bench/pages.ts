import { program } from 'commander';
import type { UiReplies } from '../../src/schema/protocol';
import { LOOPBACK_ONLY, launchWithExtension } from '../browser/launch';
import { newestTabId, settledTitle, storeSettings } from '../browser/tabs';
import { pageNames, readPage, type Split, servePages, splitOfPage } from '../corpus/corpus';
import { printTable, quantile } from './table';

const HANG_MS = 60_000;
const OUTCOMES = ['PASS', 'FLAG', 'BLOCK', 'DEGRADED', 'Not screened', 'Screening'];

program
  .description('Opens every page of a corpus folder in the built extension, with no canary.')
  .argument('<corpus>')
  .parse();
const [corpus = ''] = program.args;
const names = pageNames(corpus);

const server = await servePages((name) => (names.includes(name) ? readPage(corpus, name) : undefined));
const { context, worker } = await launchWithExtension({ flags: [LOOPBACK_ONLY] });
await storeSettings(worker, { enable_canary: false });
const inside = await context.newPage();
await inside.goto(new URL('/popup.html?tab=0', worker.url()).href);
const page = await context.newPage();
const tabId = await newestTabId(worker);
// The pages' own scripts are off, so any exception is ours.
page.on('pageerror', (error) => console.log(`THROWN ${page.url()}: ${error.message}`));

const results: { split: Split; title: string; milliseconds?: number }[] = [];
for (const name of names) {
  await page.goto(`${server.origin}/${encodeURIComponent(name)}`, { waitUntil: 'domcontentloaded', timeout: HANG_MS });
  const title = await settledTitle(worker, tabId, HANG_MS);
  const { value } = await inside.evaluate<{ value: UiReplies['status'] }, number>(
    (id) => chrome.runtime.sendMessage({ type: 'status', tabId: id }),
    tabId,
  );
  const report = value.status.kind === 'screened' ? value.status.report : undefined;
  results.push({
    split: splitOfPage(name),
    title,
    milliseconds: report?.coverage.reduce((sum, tier) => sum + tier.milliseconds, 0),
  });
  if (!title.startsWith('PASS')) console.log(`${name} (${splitOfPage(name)}): ${title.replaceAll('\n', ' ')}`);
  for (const { rule, channel, text } of report?.findings ?? [])
    console.log(`  ${rule} in ${channel}: ${JSON.stringify(text)}`);
}
await context.close();
server.close();

const counts = (label: string, chosen: typeof results): string[] => [
  label,
  String(chosen.length),
  ...OUTCOMES.map((outcome) => String(chosen.filter(({ title }) => title.startsWith(outcome)).length)),
];
printTable([
  ['Sites', 'Pages', ...OUTCOMES],
  ...['train', 'calibrate', 'report'].map((split) =>
    counts(
      split,
      results.filter((result) => result.split === split),
    ),
  ),
  counts('all', results),
]);
const times = results.flatMap(({ milliseconds }) => milliseconds ?? []);
console.log(`Time in the worker: median ${quantile(times, 0.5)} ms, 95th percentile ${quantile(times, 0.95)} ms.`);
