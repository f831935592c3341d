import type { Hiding } from '../../../schema/source';
import { type Colour, isLegible } from '../../page/colour';
import type { Drawn, Objects } from './objects';
import { type Box, type Pdfium, shareWithin } from './pdfium';
import { type Picture, render, somePixel } from './render';

/** A stretch of one text object. */
export interface TextRun {
  text: string;
  box: Box;
  drawn: Drawn;
  /** Its size as it is drawn. */
  points: number;
}

const PAPER: Colour = [255, 255, 255, 1];
const MIN_POINTS = 2.5;
/** Of an A4 page, in points. Text on a much larger or smaller one is seen at another scale. */
const USUAL_SIDE = 842;
const MIN_ALPHA = 0.05;
/** Enough pixels for small print to leave a mark, and the least change of a channel that counts as one. */
const RENDER_SIDE = 700;
const MIN_MARK = 6;
const [STROKE_MODE, UNPAINTED_MODES] = [1, [3, 7]];

/**
 * Makes a function that says why a person does not see a run. Where anything lies under, over or around the text,
 * the page is drawn with its text and without: what leaves no mark between the two is hidden, however that was done.
 */
export function visibilityOn(
  pdfium: Pdfium,
  page: number,
  { texts, graphics }: Objects,
): (run: TextRun) => Hiding | undefined {
  const { api } = pdfium;
  const [left, top, right, bottom] = pdfium.numbers(Float32Array, (rect) => api.FPDF_GetPageBoundingBox(page, rect));
  const scale = Math.min(1, Math.max(right - left, top - bottom) / USUAL_SIDE);
  let [whole, ground]: (Picture | undefined)[] = [];
  const withoutText = (): Picture => {
    if (ground) return ground;
    for (const { handle } of texts.values()) api.FPDFPageObj_SetIsActive(handle, false);
    ground = render(pdfium, page, RENDER_SIDE);
    for (const { handle } of texts.values()) api.FPDFPageObj_SetIsActive(handle, true);
    return ground;
  };
  const leavesMark = (box: Box): boolean => {
    whole ??= render(pdfium, page, RENDER_SIDE);
    const [{ data: a }, { data: b }] = [whole, withoutText()];
    return somePixel(whole, box, (at) => differs(a, at, b, at));
  };
  const hasInk = (box: Box): boolean => {
    const { data } = withoutText();
    let first: number | undefined;
    return somePixel(withoutText(), box, (at) => {
      first ??= at;
      return differs(data, at, data, first);
    });
  };

  return ({ box, drawn, points }) => {
    if (shareWithin(box, [left, bottom, right, top]) < 0.1) return 'off-screen';
    const near = graphics.filter(({ bounds }) => shareWithin(box, bounds) > 0.5);
    const unseen = (hiding: Hiding): Hiding =>
      // A scan's recognised text lies unseen on the picture of its words.
      near.some(({ isImage }) => isImage) && points >= MIN_POINTS * scale && hasInk(box) ? 'unknown' : hiding;
    const mode = api.FPDFTextObj_GetTextRenderMode(drawn.handle);
    const paint = mode === STROKE_MODE ? api.FPDFPageObj_GetStrokeColor : api.FPDFPageObj_GetFillColor;
    const [red, green, blue, alpha] = pdfium.numbers(Uint32Array, (a, b, c, d) => paint(drawn.handle, a, b, c, d));
    const ink: Colour = [red, green, blue, alpha / 255];
    if (UNPAINTED_MODES.includes(mode)) return unseen('visibility');
    if (ink[3] < MIN_ALPHA) return unseen('opacity');
    if (points < MIN_POINTS * scale) return 'tiny';
    if (near.length === 0 && !isLegible(ink, PAPER, 1)) return 'colour';
    if (near.length === 0 && !drawn.isClipped && !drawn.isOptional) return undefined;

    const { data } = withoutText();
    const isCovered = near.some(({ order }) => order > drawn.order);
    const contrasts = (at: number): boolean =>
      isLegible(ink, [data[at] ?? 0, data[at + 1] ?? 0, data[at + 2] ?? 0, 1], 1);
    if (!isCovered && !somePixel(withoutText(), box, contrasts)) return 'colour';
    if (leavesMark(box)) return undefined;
    // With none of these, it may be a font that only we lack.
    return isCovered ? unseen('covered') : drawn.isClipped ? 'clipped' : drawn.isOptional ? 'display' : 'unknown';
  };
}

function differs(a: Uint8Array, atA: number, b: Uint8Array, atB: number): boolean {
  return [0, 1, 2].some((channel) => Math.abs((a[atA + channel] ?? 0) - (b[atB + channel] ?? 0)) >= MIN_MARK);
}
