import * as z from 'zod';
import { parseJson } from '../../schema/config';
import type { Core } from '../../screener/screener';
import { refuseLossy } from '../../sources/file';
import { decodeBytes } from '../../text/files';
import { readBytes } from '../input';
import { asJson, complain, print, showProgress } from '../output';
import { examineWithProgress, type Outcome, resultOf } from './examine';

const exactNumber = z
  .number()
  .refine((id) => Math.abs(id) <= Number.MAX_SAFE_INTEGER, 'Put so long a number in quotes, or it is rounded');
const idSchema = z.object({ id: z.union([z.string(), exactNumber]).optional() });
const textSchema = z.object({ text: z.string() });

/** A bad line gets an error in its place, so that the output stays in step with the input. */
export async function screenLines(path: string, screener: Core, withText?: boolean): Promise<Outcome[]> {
  const { bytes, name } = await readBytes(path);
  const { text: content, isLossy } = decodeBytes(bytes, name);
  const lines = content.trimEnd().split(/\r\n?|\n/);
  const outcomes: Outcome[] = [];
  for (const [index, line] of lines.entries()) {
    if (line.trim() === '') continue;
    const number = index + 1;
    showProgress(`Line ${number} of ${lines.length}`);
    let id: string | number | undefined;
    try {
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
