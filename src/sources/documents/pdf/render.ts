import type { Colour } from '../../page/colour';
import type { Box, Pdfium } from './pdfium';

/** A page as pixels: red, green, blue and alpha. */
export interface Picture {
  width: number;
  height: number;
  data: Uint8Array;
  /** The pixels that a box on the page covers: left, top, right and bottom. */
  placeOf(box: Box): Box;
}

const [RGBA_ORDER, WITH_ANNOTATIONS] = [0x10, 0x01];
/** Enough pixels for small print to leave a mark. */
const USUAL_SIDE = 700;
const [MIN_GROUND_SHARE, MIN_MARK_SHARE, MARK_CONTRAST] = [0.25, 0.01, 48];
const OPAQUE_WHITE = 0xffffffff;

export function render(pdfium: Pdfium, page: number, longestSide = USUAL_SIDE): Picture {
  const { api } = pdfium;
  const sides = [api.FPDF_GetPageWidthF(page), api.FPDF_GetPageHeightF(page)];
  const [width = 1, height = 1] = sides.map((side) => Math.ceil((side * longestSide) / Math.max(1, ...sides)) || 1);
  const bitmap = api.FPDFBitmap_Create(width, height, 0);
  api.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, OPAQUE_WHITE);
  api.FPDF_RenderPageBitmap(bitmap, page, 0, 0, width, height, 0, RGBA_ORDER | WITH_ANNOTATIONS);
  const data = pdfium.view(api.FPDFBitmap_GetBuffer(bitmap), width * height * 4).slice();
  api.FPDFBitmap_Destroy(bitmap);
  const pointOf = (x: number, y: number): [number, number] => {
    const [across, down] = pdfium.numbers(Uint32Array, 2, api.FPDF_PageToDevice, page, 0, 0, width, height, 0, x, y);
    return [Math.min(width, Math.max(0, across | 0)), Math.min(height, Math.max(0, down | 0))];
  };
  return {
    width,
    height,
    data,
    placeOf(box) {
      // The page may be rotated.
      const [[x1, y1], [x2, y2]] = [pointOf(box[0], box[1]), pointOf(box[2], box[3])];
      return [Math.min(x1, x2), Math.min(y1, y2), Math.max(x1, x2), Math.max(y1, y2)];
    },
  };
}

/** The part of a page that is shown. */
export function sheetOf(pdfium: Pdfium, page: number): Box {
  const [left, top, right, bottom] = pdfium.numbers(Float32Array, 1, pdfium.api.FPDF_GetPageBoundingBox, page);
  return [left, bottom, right, top];
}

export function pixelsIn({ data, width, height, placeOf }: Picture, box: Box): Colour[] {
  const [left, top, right, bottom] = placeOf(box);
  const pixels: Colour[] = [];
  for (let y = top; y <= Math.min(bottom, height - 1); y++)
    for (let at = (y * width + left) * 4; at <= (y * width + Math.min(right, width - 1)) * 4; at += 4)
      pixels.push([data[at] ?? 0, data[at + 1] ?? 0, data[at + 2] ?? 0, 1]);
  return pixels;
}

/** Letters are marks on a ground of one shade. A plain fill has no marks, and a photograph no such ground. */
export function looksLikePrint(picture: Picture, box: Box): boolean {
  const shades = pixelsIn(picture, box).map(([red, green, blue]) => (red + green + blue) / 3);
  const counts = new Map<number, number>();
  for (const shade of shades) counts.set(shade >> 4, (counts.get(shade >> 4) ?? 0) + 1);
  const [ground = 0, most = 0] = [...counts].sort((a, b) => b[1] - a[1])[0] ?? [];
  const marks = shades.filter((shade) => Math.abs(shade - (ground * 16 + 8)) > MARK_CONTRAST).length;
  return most > shades.length * MIN_GROUND_SHARE && marks > shades.length * MIN_MARK_SHARE;
}

/** Paints over the places of real text, with the pixel to the left of each. */
export function withoutBoxes(picture: Picture, boxes: readonly Box[]): Picture {
  const pixels = new Uint32Array(picture.data.buffer);
  for (const [left, top, right, bottom] of boxes.map(picture.placeOf))
    for (let row = Math.max(0, top - 1) * picture.width; row <= (bottom + 1) * picture.width; row += picture.width)
      pixels.fill(pixels[row + Math.max(0, left - 2)] ?? OPAQUE_WHITE, row + Math.max(0, left - 1), row + right + 2);
  return picture;
}

/** Print changes shade every few pixels. The logo and the bands on a slide's background do not. */
export function hasThinMarks({ data }: Picture): boolean {
  let edges = 0;
  for (let at = 5; at < data.length; at += 4)
    if (Math.abs((data[at] ?? 0) - (data[at - 4] ?? 0)) > MARK_CONTRAST) edges++;
  return edges > (data.length / 4) * MIN_MARK_SHARE;
}
