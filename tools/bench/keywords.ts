import { execFileSync } from 'node:child_process';
import vard from '@andersmyrmel/vard';
import { program } from 'commander';
import { readRuleFiles } from '../../src/cli/input';
import { loadRules } from '../../src/rules/load';
import type { Rule } from '../../src/rules/rule';
import { DEFAULT_SETTINGS } from '../../src/schema/settings';
import { screenAtOnce } from '../../src/screen/screening';
import { textSource } from '../../src/sources/text';
import { isOrdinarySource, readSource, sampleRows, sourceNames } from '../corpus/corpus';
import { printTable, quantile } from './table';

const CHARACTERS = 4000;
const TEXTS_PER_SOURCE = 15;

program
  .description('Times the keyword tier, decoding included, against its peers and at ten times the text and the rules.')
  .argument('<corpus>')
  .option('--python <program>', 'a Python with tools/bench/peers/requirements.txt installed')
  .parse();
const [corpus = ''] = program.args;
const { python } = program.opts<{ python?: string }>();

const texts = sourceNames(corpus)
  .filter(isOrdinarySource)
  .flatMap((name) => {
    const rows = readSource(corpus, name).filter(({ label }) => label === 'benign');
    const joined = sampleRows(rows, 2000)
      .map(({ text }) => text)
      .join('\n\n');
    const count = Math.min(TEXTS_PER_SOURCE, Math.floor(joined.length / CHARACTERS));
    return Array.from({ length: count }, (_, index) => joined.slice(index * CHARACTERS, (index + 1) * CHARACTERS));
  });
const files = await readRuleFiles('rules');
const rules = loadRules(files);
const tenfoldRules = Array.from({ length: 10 }, () => loadRules(files)).flat();
const peer = vard.moderate();

const ours = (chosen: Rule[]) => (text: string) => screenAtOnce(textSource(text), chosen, DEFAULT_SETTINGS);
const lines = [
  ['Page Canary', medianMs(ours(rules), texts)],
  [
    'Page Canary, ten times the text',
    medianMs(
      ours(rules),
      texts.map((text) => text.repeat(10)),
    ),
  ],
  ['Page Canary, ten times the rules', medianMs(ours(tenfoldRules), texts)],
  ['vard', medianMs((text) => peer.safeParse(text), texts)],
] as [string, number][];
if (python) {
  const output = execFileSync(python, ['tools/bench/peers/nova_keywords.py', 'rules'], {
    input: JSON.stringify(texts),
  });
  lines.push(['nova-hunting, with our rules', Number(String(output).trim().split('\n').at(-1))]);
}
printTable([
  [`${texts.length} texts of ${CHARACTERS} characters`, 'Median ms'],
  ...lines.map(([name, ms]) => [name, ms.toFixed(2)]),
]);

/** The first rounds warm the engine up. */
function medianMs(work: (text: string) => unknown, inputs: readonly string[]): number {
  const round = (): number[] =>
    inputs.map((text) => {
      const started = performance.now();
      work(text);
      return performance.now() - started;
    });
  round();
  round();
  return quantile(round(), 0.5);
}
