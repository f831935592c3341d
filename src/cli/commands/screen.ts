import { statSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { isAlarm } from '../../schema/alarm';
import { installedScreener } from '../../screener/node';
import type { Core, Examined } from '../../screener/screener';
import { refuseLossy } from '../../sources/file';
import type { ParsedInput } from '../../sources/parsed-input';
import { counted, gapsIn } from '../../text/labels';
import { type ConfigFlags, readConfiguration, untrustedNote } from '../configuration';
import { asJson, asText, complain, EXIT_CODES, print, printable } from '../output';
import { projectFileFor } from '../project-file';
import { inferInAnyResident } from '../resident/models';
import { isAddress, readAddress } from './address';
import { Baseline, type BaselineFlags } from './baseline';
import { examineWithProgress, type Outcome, readNamedFile, resultOf } from './examine';
import { exclusionTest } from './exclusions';
import { screenSamples } from './samples';
import { asSarif } from './sarif';
import { asLines, type FileResult, type Scan, screenFolder } from './screen-folder';
import { screenLines } from './screen-lines';

interface ScreenFlags extends ConfigFlags, BaselineFlags {
  exclude?: string[];
  failOn?: string;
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
  if ((flags.baseline || flags.writeBaseline) && files.length === 0)
    throw new Error('A baseline is for files, folders and addresses. Name one.');
  const failing = failingOutcomes(flags);
  const exitCodeFor = (outcomes: readonly Outcome[]): number =>
    EXIT_CODES[failing.find((outcome) => outcomes.includes(outcome)) ?? 'PASS'];
  const configuration = await readConfiguration(flags, {}, files.find(isFolder));
  const { projectFile } = configuration;
  if (projectFile?.config && files.some((file) => isFolder(file) && projectFileFor(file) !== projectFile.path))
    throw new Error(`${projectFile.path} is for only some of those folders. Screen each project by itself.`);
  const screener = installedScreener(configuration, { infer: inferInAnyResident });
  const scan = {
    screener,
    baseline: await Baseline.open(flags),
    isExcluded: exclusionTest(flags.exclude ?? [], configuration),
  };
  const note = untrustedNote(configuration);
  if (note) complain(`${note} In CI, name it with --config.`);
  warnOfUnknownRules(screener);
  const forSarif: FileResult[] = [];
  const show = async (texts: ParsedInput[], file = '-'): Promise<Outcome> => {
    const id = files.length > 1 || flags.sarif ? file : undefined;
    const examined = await scan.baseline.examine(file, (known) =>
      examineWithProgress(screener, flags.redact ? texts.map(refuseLossy) : texts, { known }),
    );
    if (flags.sarif) forSarif.push({ file, report: examined.report });
    else if (flags.json) print(asJson({ id, ...(await resultOf(examined, flags.redact)) }));
    else if (flags.redact) await printRedacted(examined);
    else print((id ? `${printable(id)}: ` : '') + asText(examined.report));
    return examined.report.verdict;
  };
  if (flags.samples) return screenSamples(screener, flags.json);
  if (flags.interactive) return converse(async (line) => show([await screener.read(line)]));
  if (flags.text !== undefined) return exitCodeFor([await show([await screener.read(flags.text)])]);
  if (flags.jsonl !== undefined) return exitCodeFor(await screenLines(flags.jsonl, screener, flags.redact));
  if (files.length === 0 && process.stdin.isTTY)
    throw new Error('There is nothing to screen. Name a file, or use -t TEXT or -i.');

  const outcomes: Outcome[] = [];
  for (const file of files.length > 0 ? files : ['-']) {
    try {
      if (isFolder(file)) outcomes.push(...(await showFolder(file, scan, flags, forSarif)));
      else if (isAddress(file) || !scan.isExcluded(file)) {
        const texts = isAddress(file) ? await readAddress(file, screener) : [await readNamedFile(file, screener)];
        outcomes.push(await show(texts, file));
      } else complain(`${file} is excluded, and was not screened.`);
    } catch (error) {
      complain(error);
      forSarif.push({ file, unread: (error as Error).message });
      outcomes.push('error');
    }
  }
  if (flags.sarif) print(asJson(asSarif(forSarif)));
  const saved =
    flags.writeBaseline && outcomes.includes('error')
      ? 'The baseline was not written. Name only files that can be read.'
      : await scan.baseline.finish();
  if (saved) complain(saved);
  return exitCodeFor(outcomes);
}

/** A file that cannot be read leaves its folder unverified. */
async function showFolder(
  folder: string,
  scan: Scan,
  { json, sarif }: ScreenFlags,
  forSarif: FileResult[],
): Promise<Set<Outcome>> {
  const outcomes = new Set<Outcome>();
  for await (const result of screenFolder(folder, scan, json || sarif ? complain : print)) {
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

function failingOutcomes({ writeBaseline, failOn = writeBaseline ? 'never' : 'degraded' }: ScreenFlags): Outcome[] {
  const least = ['never', 'block', 'flag', 'degraded'].indexOf(failOn.trim().toLowerCase());
  if (least < 0) throw new Error(`--fail-on ${failOn} is not a verdict. Use one of: block, flag, degraded, never.`);
  return WORST_FIRST.slice(0, least + 1);
}
