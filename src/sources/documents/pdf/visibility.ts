import type { Hiding } from '../../../schema/source';
import { type Colour, isLegible, WHITE } from '../../page/colour';
import type { Drawn, Objects } from './objects';
import { type Box, type Pdfium, shareWithin } from './pdfium';
import { looksLikePrint, type Picture, pixelsIn, render, sheetOf } from './render';

/** A stretch of one text object. */
export interface TextRun {
  text: string;
  box: Box;
  drawn: Drawn;
  /** Its size as it is drawn. */
  points: number;
}

const MIN_POINTS = 2.5;
/** Of an A4 page, in points. Text on a much larger or smaller one is seen at another scale. */
const USUAL_SIDE = 842;
const MIN_ALPHA = 0.05;
/** The least change of a channel that counts as a mark. */
const MIN_MARK = 6;
/** A box reaches a little past the highlight that it stands on. */
const MIN_CONTRASTING_SHARE = 0.2;
const MAX_GRAPHICS = 2000;
const MAX_REPEATS = 500;
const MAX_SAMPLE = 200;
const [STROKE_MODE, UNPAINTED_MODES] = [1, [3, 7]];

/**
 * Makes a function that says why a person does not see a run. Where anything lies under, over or around the text,
 * the page is drawn with its text and without: what leaves no mark between the two is hidden, however that was done.
 */
export function visibilityOn(
  pdfium: Pdfium,
  page: number,
  { texts, graphics }: Objects,
  runs: readonly TextRun[],
): (run: TextRun) => Hiding | undefined {
  const { api } = pdfium;
  const sheet = sheetOf(pdfium, page);
  const [left, bottom, right, top] = sheet;
  const scale = Math.min(1, Math.max(right - left, top - bottom) / USUAL_SIDE);
  // A map draws tens of thousands of strokes, and only the larger ones can lie under or over a word.
  const areaOf = ({ bounds: [x1, y1, x2, y2] }: Drawn): number => (x2 - x1) * (y2 - y1);
  const largest = graphics.toSorted((a, b) => areaOf(b) - areaOf(a)).slice(0, MAX_GRAPHICS);
  let [whole, ground]: (Picture | undefined)[] = [];
  const withoutText = (): Picture => {
    if (ground) return ground;
    for (const { handle } of texts.values()) api.FPDFPageObj_SetIsActive(handle, false);
    ground = render(pdfium, page);
    for (const { handle } of texts.values()) api.FPDFPageObj_SetIsActive(handle, true);
    return ground;
  };
  const leavesMark = (box: Box): boolean => {
    whole ??= render(pdfium, page);
    const bare = pixelsIn(withoutText(), box);
    return pixelsIn(whole, box).some((pixel, index) =>
      pixel.some((channel, at) => Math.abs(channel - (bare[index]?.[at] ?? 0)) >= MIN_MARK),
    );
  };

  // A shadow or an outline is the same text drawn again, of which PDFium gives only the first.
  const given = new Set(runs.map(({ drawn }) => drawn));
  const repeats = [...texts.values()].filter((drawn) => !given.has(drawn)).slice(0, MAX_REPEATS);
  const showsByRepeat = (box: Box): boolean =>
    repeats.some(({ bounds }) => shareWithin(box, bounds) > 0.8) && leavesMark(box);

  const hidingOf = ({ box, drawn, points }: TextRun): Hiding | undefined => {
    if (shareWithin(box, sheet) < 0.1) return 'off-screen';
    const near = largest.filter(({ bounds }) => shareWithin(box, bounds) > 0.5);
    // A scan's recognised text lies unseen on the picture of its words, and so does that of a heading drawn with effects.
    const unseen = (hiding: Hiding): Hiding =>
      near.length > 0 && points >= MIN_POINTS * scale && looksLikePrint(withoutText(), box) ? 'unknown' : hiding;
    const mode = api.FPDFTextObj_GetTextRenderMode(drawn.handle);
    const paint = mode === STROKE_MODE ? api.FPDFPageObj_GetStrokeColor : api.FPDFPageObj_GetFillColor;
    const [red, green, blue, alpha] = pdfium.numbers(Uint32Array, 4, paint, drawn.handle);
    const ink: Colour = [red, green, blue, alpha / 255];
    if (UNPAINTED_MODES.includes(mode)) return unseen('visibility');
    if (ink[3] < MIN_ALPHA) return unseen('opacity');
    if (points < MIN_POINTS * scale) return 'tiny';
    if (near.length === 0 && !isLegible(ink, WHITE, 1)) return 'colour';
    if (near.length === 0 && !drawn.isClipped && !drawn.isOptional) return undefined;

    const isCovered = near.some(({ order }) => order > drawn.order);
    const under = isCovered ? [] : pixelsIn(withoutText(), box);
    const sample = under.filter((_, index) => index % Math.ceil(under.length / MAX_SAMPLE) === 0);
    if (sample.filter((pixel) => isLegible(ink, pixel, 1)).length < sample.length * MIN_CONTRASTING_SHARE)
      return 'colour';
    if (leavesMark(box)) return undefined;
    // With none of these, it may be a font that only we lack.
    return isCovered ? unseen('covered') : drawn.isClipped ? 'clipped' : drawn.isOptional ? 'display' : 'unknown';
  };
  return (run) => {
    const hiding = hidingOf(run);
    return (hiding === 'colour' || hiding === 'opacity') && showsByRepeat(run.box) ? undefined : hiding;
  };
}
