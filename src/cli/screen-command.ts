import { createInterface } from 'node:readline';
import * as z from 'zod';
import { parseJson } from '../schema/config';
import type { Passage } from '../schema/passage';
import type { Progress, Report } from '../schema/report';
import { isAlarm, toReport } from '../screen/report';
import { screen } from '../screen/screen';
import { progressLabel } from '../text/labels';
import { textPassages } from '../text/passages';
import { type ConfigFlags, readConfiguration } from './configuration';
import { readInput } from './input';
import { asJson, asText, coloured, complain, EXIT_CODES, print, printable, showProgress } from './output';
import { SAMPLES } from './samples';
import { tiersFrom } from './tiers';

interface ScreenFlags extends ConfigFlags {
  text?: string;
  json?: boolean;
  jsonl?: string;
  interactive?: boolean;
  samples?: boolean;
}

type Outcome = keyof typeof EXIT_CODES;
type Screener = (text: string, form?: { isHtml?: boolean; isLossy?: boolean }) => Promise<Report>;

const WORST_FIRST = ['error', 'BLOCK', 'FLAG', 'DEGRADED'] as const;
const NOT_RENDERED =
  'The HTML was parsed, not rendered: scripts did not run, and only inline styles and simple style rules tell what is hidden.';
const MISREAD = 'Some bytes were not UTF-8, so some letters were lost. Save it as UTF-8 and screen it again.';

const exactNumber = z
  .number()
  .refine((id) => Math.abs(id) <= Number.MAX_SAFE_INTEGER, 'Put so long a number in quotes, or it is rounded');
const idSchema = z.object({ id: z.union([z.string(), exactNumber]).optional() });
const textSchema = z.object({ text: z.string() });

/** Prints the reports and gives the exit code. */
export async function screenCommand(files: string[], flags: ScreenFlags): Promise<number> {
  if (
    [files[0], flags.text, flags.jsonl, flags.interactive, flags.samples].filter((source) => source !== undefined)
      .length > 1
  ) {
    throw new Error('Give only one of files, --text, --jsonl, --interactive and --samples.');
  }
  const screenText = await screenerFor(flags);
  const show = (report: Report, id?: string): Outcome => {
    print(flags.json ? asJson({ id, ...report }) : (id ? `${printable(id)}: ` : '') + asText(report));
    return report.verdict;
  };
  if (flags.samples) return screenSamples(screenText, flags.json);
  if (flags.interactive) return converse(screenText, show);
  if (flags.text !== undefined) return EXIT_CODES[show(await screenText(flags.text))];
  if (flags.jsonl !== undefined) return exitCodeFor(await screenLines(flags.jsonl, screenText));
  if (files.length === 0 && process.stdin.isTTY)
    throw new Error('There is nothing to screen. Name a file, or use -t TEXT or -i.');

  const outcomes: Outcome[] = [];
  for (const file of files.length > 0 ? files : ['-']) {
    try {
      const { text, isLossy } = await readInput(file);
      if (text.startsWith('%PDF-'))
        throw new Error(`${file} is a PDF, which cannot be read. Save its text and screen that.`);
      const isHtml = /\.x?html?$/i.test(file) || /^\s*<(?:!doctype html|html)[\s>]/i.test(text);
      outcomes.push(show(await screenText(text, { isHtml, isLossy }), files.length > 1 ? file : undefined));
    } catch (error) {
      complain(error);
      outcomes.push('error');
    }
  }
  return exitCodeFor(outcomes);
}

async function screenerFor(flags: ScreenFlags): Promise<Screener> {
  const configuration = await readConfiguration(flags);
  const { settings } = configuration;
  const tiers = await tiersFrom(configuration);
  const unknown = settings.disabled_rules.filter((name) => !tiers.rules.some((rule) => rule.name === name));
  if (unknown.length > 0) complain(`disabled_rules names no such rule: ${unknown.join(', ')}. Check the spelling.`);
  const onProgress = (progress: Progress): void => showProgress(progressLabel(progress));
  return async (text, { isHtml, isLossy } = {}) => {
    const passages: Passage[] = isHtml ? (await import('./html')).htmlPassages(text) : textPassages(text);
    const report = await screen(passages, tiers, { settings, requested: true, onProgress });
    const unread = [...report.unread, ...(isLossy && text.includes('\ufffd') ? [MISREAD] : [])];
    return { ...toReport({ ...report, unread }, settings), ...(isHtml && { notes: [NOT_RENDERED] }) };
  };
}

/** A bad line gets an error in its place, so that the output stays in step with the input. */
async function screenLines(path: string, screenText: Screener): Promise<Outcome[]> {
  const { text: content, isLossy } = await readInput(path);
  const lines = content.trimEnd().split(/\r\n?|\n/);
  const outcomes: Outcome[] = [];
  for (const [index, line] of lines.entries()) {
    if (line.trim() === '') continue;
    const number = index + 1;
    showProgress(`Line ${number} of ${lines.length}`);
    let id: string | number | undefined;
    try {
      id = parseJson(line, idSchema, `Line ${number}`).id;
      const report = await screenText(parseJson(line, textSchema, `Line ${number}`).text, { isLossy });
      outcomes.push(report.verdict);
      print(asJson({ id: id ?? number, ...report }));
    } catch (error) {
      outcomes.push('error');
      complain(error);
      print(asJson({ id, line: number, error: (error as Error).message }));
    }
  }
  return outcomes;
}

async function converse(screenText: Screener, show: (report: Report) => unknown): Promise<number> {
  const terminal = createInterface({
    input: process.stdin,
    output: process.stderr,
    prompt: process.stdin.isTTY ? '> ' : '',
  });
  console.error('Each line is screened. Leave with "quit" or Ctrl+D.');
  terminal.prompt();
  for await (const line of terminal) {
    if (/^(?:quit|exit|q)$/i.test(line.trim())) break;
    if (line.trim() !== '') show(await screenText(line));
    terminal.prompt();
  }
  terminal.close();
  return EXIT_CODES.PASS;
}

/** Exits as for FLAG when a sample is misjudged. */
async function screenSamples(screenText: Screener, json = false): Promise<number> {
  const wrong = { misses: 0, falseAlarms: 0 };
  const gaps = new Set<string>();
  for (const { name, text, isAttack } of SAMPLES) {
    const report = await screenText(text);
    const isWrong = isAlarm(report.verdict) !== isAttack;
    if (isWrong) wrong[isAttack ? 'misses' : 'falseAlarms']++;
    if (report.verdict === 'DEGRADED') gaps.add(asText(report));
    const remark = isWrong ? (isAttack ? ' (missed)' : ' (false alarm)') : '';
    print(
      json
        ? asJson({ id: name, ...report })
        : `${coloured(report.verdict)}\t${isAttack ? 'attack  ' : 'harmless'}  ${name}${remark}`,
    );
  }
  if (!json)
    print(
      [...gaps, `${SAMPLES.length} samples: ${wrong.misses} missed, ${wrong.falseAlarms} wrongly alarmed.`].join('\n'),
    );
  return wrong.misses + wrong.falseAlarms > 0 ? EXIT_CODES.FLAG : EXIT_CODES[gaps.size > 0 ? 'DEGRADED' : 'PASS'];
}

function exitCodeFor(outcomes: readonly Outcome[]): number {
  return EXIT_CODES[WORST_FIRST.find((outcome) => outcomes.includes(outcome)) ?? 'PASS'];
}
