import * as z from 'zod';
import { parseJson } from '../../schema/config';
import type { Core } from '../../screener/screener';
import { refuseLossy } from '../../sources/file';
import { decodeBytes, isUtf8 } from '../../text/files';
import { readBytes } from '../input';
import { linesOf, MAX_LINE_BYTES } from '../lines';
import { asJson, complain, print, showProgress } from '../output';
import { examineWithProgress, type Outcome, resultOf } from './examine';

const exactNumber = z
  .number()
  .refine((id) => Math.abs(id) <= Number.MAX_SAFE_INTEGER, 'Put so long a number in quotes, or it is rounded');
const idSchema = z.object({ id: z.union([z.string(), exactNumber]).optional() });
const textSchema = z.object({ text: z.string() });

type TextLine = { line: string; isLossy?: boolean; fault?: string };

/** A bad line gets an error in its place, so that the output stays in step with the input. */
export async function screenLines(path: string, screener: Core, withText?: boolean): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  let number = 0;
  for await (const { line, isLossy, fault } of path === '-' ? arriving() : inFile(path)) {
    showProgress(`Line ${++number}`);
    if (line.trim() === '' && !fault) continue;
    let id: string | number | undefined;
    try {
      if (fault) throw new Error(`Line ${number} ${fault}`);
      id = parseJson(line, idSchema, `Line ${number}`).id;
      const input = await screener.read(parseJson(line, textSchema, `Line ${number}`).text);
      if (isLossy && input.text.includes('\ufffd')) input.source.gaps.push({ code: 'not-utf8' });
      const result = await resultOf(
        await examineWithProgress(screener, [withText ? refuseLossy(input) : input]),
        withText,
      );
      outcomes.push(result.verdict);
      print(asJson({ id: id ?? number, ...result }));
    } catch (error) {
      outcomes.push('error');
      complain(error);
      print(asJson({ id, line: number, error: (error as Error).message }));
    }
  }
  return outcomes;
}

async function* inFile(path: string): AsyncGenerator<TextLine> {
  const { bytes, name } = await readBytes(path);
  const { text, isLossy } = decodeBytes(bytes, name);
  for (const line of text.split(/\r\n?|\n/)) yield { line, isLossy };
}

/** Each as soon as it is whole, so that a program can wait for one answer before it sends the next. */
async function* arriving(): AsyncGenerator<TextLine> {
  for await (const { bytes } of linesOf(process.stdin)) {
    if (!bytes) yield { line: '', fault: `is over ${MAX_LINE_BYTES / 1e6} MB. Split its text.` };
    else if (bytes.includes(0)) yield { line: '', fault: 'is not UTF-8. Send UTF-8, or name a file.' };
    else yield { line: new TextDecoder().decode(bytes), isLossy: !isUtf8(bytes) };
  }
}
