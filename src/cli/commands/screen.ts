import { statSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { isAlarm } from '../../schema/alarm';
import { installedScreener } from '../../screener/node';
import type { Core, Examined } from '../../screener/screener';
import { refuseLossy } from '../../sources/file';
import type { ParsedInput } from '../../sources/parsed-input';
import { counted, gapsIn } from '../../text/labels';
import { type ConfigFlags, readConfiguration } from '../configuration';
import { asJson, asText, complain, EXIT_CODES, print, printable } from '../output';
import { isAddress, readAddress } from './address';
import { examineWithProgress, type Outcome, readNamedFile, resultOf } from './examine';
import { screenSamples } from './samples';
import { asSarif } from './sarif';
import { asLines, type FileResult, screenFolder } from './screen-folder';
import { screenLines } from './screen-lines';

interface ScreenFlags extends ConfigFlags {
  text?: string;
  json?: boolean;
  sarif?: boolean;
  redact?: boolean;
  jsonl?: string;
  interactive?: boolean;
  samples?: boolean;
}

const WORST_FIRST = ['error', 'BLOCK', 'FLAG', 'DEGRADED'] as const;

/** Prints the reports and gives the exit code. */
export async function screenCommand(files: string[], flags: ScreenFlags): Promise<number> {
  if (
    [files[0], flags.text, flags.jsonl, flags.interactive, flags.samples].filter((source) => source !== undefined)
      .length > 1
  ) {
    throw new Error('Give only one of files, --text, --jsonl, --interactive and --samples.');
  }
  if (flags.redact && (flags.interactive || flags.samples))
    throw new Error('--redact cleans files, standard input, --text or --jsonl. Leave out --interactive and --samples.');
  if (flags.redact && !flags.json && files.length > 1)
    throw new Error('--redact prints one cleaned text. Name one file, or add --json for a line about each.');
  if (flags.redact && files.some(isFolder))
    throw new Error('--redact cleans one file at a time. Name a file in that folder.');
  if (flags.sarif && (files.length === 0 || flags.json || flags.redact))
    throw new Error('--sarif reports on files, folders and addresses. Name one, and leave out --json and --redact.');
  const screener = installedScreener(await readConfiguration(flags));
  warnOfUnknownRules(screener);
  const forSarif: FileResult[] = [];
  const show = async (texts: ParsedInput[], id?: string): Promise<Outcome> => {
    const examined = await examineWithProgress(screener, flags.redact ? texts.map(refuseLossy) : texts);
    if (flags.sarif) forSarif.push({ file: id ?? '', report: examined.report });
    else if (flags.json) print(asJson({ id, ...(await resultOf(examined, flags.redact)) }));
    else if (flags.redact) await printRedacted(examined);
    else print((id ? `${printable(id)}: ` : '') + asText(examined.report));
    return examined.report.verdict;
  };
  if (flags.samples) return screenSamples(screener, flags.json);
  if (flags.interactive) return converse(async (line) => show([await screener.read(line)]));
  if (flags.text !== undefined) return EXIT_CODES[await show([await screener.read(flags.text)])];
  if (flags.jsonl !== undefined) return exitCodeFor(await screenLines(flags.jsonl, screener, flags.redact));
  if (files.length === 0 && process.stdin.isTTY)
    throw new Error('There is nothing to screen. Name a file, or use -t TEXT or -i.');

  const outcomes: Outcome[] = [];
  for (const file of files.length > 0 ? files : ['-']) {
    try {
      if (isFolder(file)) outcomes.push(...(await showFolder(file, screener, flags, forSarif)));
      else {
        const texts = isAddress(file) ? await readAddress(file, screener) : [await readNamedFile(file, screener)];
        outcomes.push(await show(texts, files.length > 1 || flags.sarif ? file : undefined));
      }
    } catch (error) {
      complain(error);
      forSarif.push({ file, unread: (error as Error).message });
      outcomes.push('error');
    }
  }
  if (flags.sarif) print(asJson(asSarif(forSarif)));
  return exitCodeFor(outcomes);
}

/** A file that cannot be read leaves its folder unverified. */
async function showFolder(
  folder: string,
  screener: Core,
  { json, sarif }: ScreenFlags,
  forSarif: FileResult[],
): Promise<Set<Outcome>> {
  const outcomes = new Set<Outcome>();
  for await (const result of screenFolder(folder, screener, json || sarif ? complain : print)) {
    const outcome = 'report' in result ? result.report.verdict : 'DEGRADED';
    outcomes.add(outcome);
    if (sarif && outcome !== 'PASS') forSarif.push(result);
    if (json) print(asJson({ id: result.file, ...('report' in result ? result.report : { error: result.unread }) }));
    else if (!sarif) for (const line of asLines(result)) print(line);
  }
  return outcomes;
}

function isFolder(path: string): boolean {
  return !isAddress(path) && statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;
}

function warnOfUnknownRules({ settings, tiers }: Core): void {
  const unknown = settings.disabled_rules.filter((name) => !tiers.rules.some((rule) => rule.name === name));
  if (unknown.length > 0) complain(`disabled_rules names no such rule: ${unknown.join(', ')}. Check the spelling.`);
}

/** Standard output holds the text alone. What is said about it never repeats the words that were cut. */
async function printRedacted({ report, redact }: Examined): Promise<void> {
  const [{ text = '', edits = [] } = {}] = await redact();
  // A terminal would act on the text's own control characters.
  process.stdout.write(process.stdout.isTTY ? `${text.trimEnd().replace(/[^\t\r\n]+/g, printable)}\n` : text);
  const made = isAlarm(report.verdict) ? [`${counted(edits.length, 'cut')} made.`] : [];
  if (report.verdict !== 'PASS')
    complain([`${report.verdict}.`, ...made, ...gapsIn(report).map((gap) => `Not checked. ${gap}`)].join(' '));
}

async function converse(show: (line: string) => Promise<unknown>): Promise<number> {
  const terminal = createInterface({
    input: process.stdin,
    output: process.stderr,
    prompt: process.stdin.isTTY ? '> ' : '',
  });
  console.error('Each line is screened. Leave with "quit" or Ctrl+D.');
  terminal.prompt();
  for await (const line of terminal) {
    if (/^(?:quit|exit|q)$/i.test(line.trim())) break;
    if (line.trim() !== '') await show(line);
    terminal.prompt();
  }
  terminal.close();
  return EXIT_CODES.PASS;
}

function exitCodeFor(outcomes: readonly Outcome[]): number {
  return EXIT_CODES[WORST_FIRST.find((outcome) => outcomes.includes(outcome)) ?? 'PASS'];
}
