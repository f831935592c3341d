import { z } from 'zod';
import type { Report, Verdict } from '../schema/report';
import { screen, textPassages } from '../screen/screen';
import { parseJson, readSettings, readText } from './input';
import { asJson, asText, printable } from './output';
import { type Folders, tiersFrom } from './tiers';

export interface ScreenFlags {
  text?: string;
  json?: boolean;
  jsonl?: string;
  canary: boolean;
  config?: string;
  rules?: string;
}

export const EXIT_CODES: Record<Verdict | 'error', number> = { PASS: 0, FLAG: 1, BLOCK: 2, error: 3, DEGRADED: 4 };
const WORST_FIRST = ['error', 'BLOCK', 'FLAG', 'DEGRADED'] as const;
const PROGRESS_EVERY = 200;

const lineSchema = z.object({ id: z.union([z.string(), z.number()]).optional(), text: z.string() });

/** Prints the reports and gives the exit code. */
export async function screenCommand(file: string | undefined, flags: ScreenFlags, folders: Folders): Promise<number> {
  if ([file, flags.text, flags.jsonl].filter((source) => source !== undefined).length > 1) {
    throw new Error('Give only one of a file, --text and --jsonl.');
  }
  const settings = await readSettings(flags.config);
  settings.enable_canary &&= flags.canary;
  const tiers = await tiersFrom({ ...folders, operatorRules: flags.rules }, settings);
  const screenText = (text: string): Promise<Report> =>
    screen(textPassages(text), tiers, { settings, requested: true });
  if (flags.jsonl !== undefined) return screenLines(flags.jsonl, screenText);

  const report = await screenText(flags.text ?? (await readText(file ?? '-')));
  console.log(flags.json ? asJson(report) : asText(report));
  return EXIT_CODES[report.verdict];
}

/** A bad line gets an error in its place, so that the output stays in step with the input. */
async function screenLines(path: string, screenText: (text: string) => Promise<Report>): Promise<number> {
  const lines = (await readText(path)).split(/\r\n?|\n/);
  const outcomes = new Set<keyof typeof EXIT_CODES>();
  for (const [index, line] of lines.entries()) {
    if (line.trim() === '') continue;
    const number = index + 1;
    try {
      const { id = number, text } = parseJson(line, lineSchema, `Line ${number}`);
      const report = await screenText(text);
      outcomes.add(report.verdict);
      console.log(asJson({ id, ...report }));
    } catch (error) {
      const { message } = error as Error;
      outcomes.add('error');
      console.error(printable(message));
      console.log(asJson({ line: number, error: message }));
    }
    if (number % PROGRESS_EVERY === 0) console.error(`${number} of ${lines.length} lines`);
  }
  return EXIT_CODES[WORST_FIRST.find((outcome) => outcomes.has(outcome)) ?? 'PASS'];
}
