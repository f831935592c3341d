import type { Hiding } from '../../../schema/source';
import { Lines } from '../lines';
import { charactersOn } from './characters';
import { type Objects, objectsOf } from './objects';
import { type Box, hullOf, type Pdfium, shareWithin } from './pdfium';
import { hasThinMarks, looksLikePrint, render, sheetOf, withoutBoxes } from './render';
import { type TextRun, visibilityOn } from './visibility';

export interface PageText {
  lines: Lines<{ box: Box }>;
  /** It shows something, and has no text that could be what it shows. */
  lacksText: boolean;
  /** PDFium says the same of a page whose content is damaged. */
  isBlank: boolean;
}

const MIN_LETTERS = 40;
/** A scan may have a stamp, a header or a footer of real text. */
const MAX_LETTERS_ON_SCAN = 400;
const SCAN_SHARE = 0.5;
/** Lines further apart than this many times their size are in different paragraphs. */
const PARAGRAPH_STEP = 1.7;
/** A shorter line was ended by its writer, as a heading or a row is, and not by the layout. */
const FULL_LINE = 45;

export function readPage(pdfium: Pdfium, page: number, where: string): PageText {
  const objects = objectsOf(pdfium, page);
  const runs = runsOf(pdfium, page, objects);
  const hidingOf = visibilityOn(pdfium, page, objects, runs);
  const lines = new Lines<{ box: Box }>(where);
  let last: (Run & { hiding?: Hiding }) | undefined;
  let text = '';
  let hasTextLayer = false;
  let lineLength = 0;
  for (const run of runs) {
    // A dot or a dash is too slight to leave a mark, and goes with its line.
    const hiding = /[\p{L}\p{N}]/u.test(run.text) || run.before.includes('\n') ? hidingOf(run) : last?.hiding;
    const step = last ? last.baseline - run.baseline : 0;
    const isNewLine = run.before.includes('\n');
    const isApart =
      last && (step < 0 || step > PARAGRAPH_STEP * Math.min(last.points, run.points) || hiding !== last.hiding);
    if (isNewLine && isApart) lines.startParagraph();
    else if (run.before) lines.add({ box: run.box }, isNewLine && lineLength < FULL_LINE ? '\n' : ' ', hiding);
    lines.add({ box: run.box }, run.text, hiding);
    lineLength = (isNewLine ? 0 : lineLength + run.before.length) + run.text.length;
    text += run.text;
    hasTextLayer ||= hiding === 'unknown';
    last = { ...run, hiding };
  }
  const sheet = sheetOf(pdfium, page);
  const images = objects.graphics.filter(({ isImage }) => isImage);
  const isPicture = images.reduce((share, { bounds }) => share + shareWithin(sheet, bounds), 0) > SCAN_SHARE;
  const letters = text.match(/[\p{L}\p{N}]/gu)?.length ?? 0;
  // A font that does not say which letters it draws gives control and private characters.
  const isGarbled = (text.match(/[\p{Cc}\p{Co}\ufffd]/gu)?.length ?? 0) > Math.max(MIN_LETTERS, letters);
  // A photograph with a caption is no scan.
  const showsPrint = (): boolean => {
    const picture = withoutBoxes(
      render(pdfium, page),
      runs.map(({ box }) => box),
    );
    return looksLikePrint(picture, sheet) && (letters < MIN_LETTERS || hasThinMarks(picture));
  };
  const isScan = isPicture && !hasTextLayer && letters < MAX_LETTERS_ON_SCAN && (letters === 0 || showsPrint());
  return { lines, lacksText: isGarbled || isScan, isBlank: objects.graphics.length + objects.texts.size === 0 };
}

interface Run extends TextRun {
  /** The white space that PDFium sees between it and the run before. */
  before: string;
  baseline: number;
}

function runsOf(pdfium: Pdfium, page: number, { texts }: Objects): Run[] {
  const { api } = pdfium;
  const textPage = api.FPDFText_LoadPage(page);
  const runs: Run[] = [];
  let before = '';
  for (const { index, text: character } of charactersOn(pdfium, textPage)) {
    const drawn = texts.get(api.FPDFText_GetTextObject(textPage, index));
    if (/\s/.test(character)) {
      before += character;
      continue;
    }
    const [left, right, bottom, top] = pdfium.numbers(Float64Array, 4, api.FPDFText_GetCharBox, textPage, index);
    const box: Box = [left, bottom, right, top];
    const last = runs.at(-1);
    if (last && (!drawn || (last.drawn === drawn && !before.includes('\n'))))
      Object.assign(last, { text: last.text + before + character, box: drawn ? hullOf(last.box, box) : last.box });
    else if (drawn) {
      const [a, b, c, d] = pdfium.numbers(Float32Array, 1, api.FPDFText_GetMatrix, textPage, index);
      const [, baseline] = pdfium.numbers(Float64Array, 2, api.FPDFText_GetCharOrigin, textPage, index);
      // Text squeezed to a sliver is as unreadable as text that is small.
      const points =
        Math.abs(api.FPDFText_GetFontSize(textPage, index)) * Math.min(Math.hypot(c, d), 2 * Math.hypot(a, b));
      runs.push({ text: character, box, drawn, points, before, baseline });
    }
    before = '';
  }
  api.FPDFText_ClosePage(textPage);
  return runs;
}
