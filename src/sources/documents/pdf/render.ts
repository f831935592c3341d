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
const OPAQUE_WHITE = 0xffffffff;

export function render(pdfium: Pdfium, page: number, longestSide: number): Picture {
  const { api } = pdfium;
  const sides = [api.FPDF_GetPageWidthF(page), api.FPDF_GetPageHeightF(page)];
  const [width = 1, height = 1] = sides.map((side) => Math.ceil((side * longestSide) / Math.max(1, ...sides)) || 1);
  const bitmap = api.FPDFBitmap_Create(width, height, 0);
  api.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, OPAQUE_WHITE);
  api.FPDF_RenderPageBitmap(bitmap, page, 0, 0, width, height, 0, RGBA_ORDER | WITH_ANNOTATIONS);
  const data = pdfium.view(api.FPDFBitmap_GetBuffer(bitmap), width * height * 4).slice();
  api.FPDFBitmap_Destroy(bitmap);
  const pointOf = (x: number, y: number): [number, number] => {
    const [across, down] = pdfium.numbers(Uint32Array, (a, b) =>
      api.FPDF_PageToDevice(page, 0, 0, width, height, 0, x, y, a, b),
    );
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

/** Whether the test holds for a pixel of a box, given by where its red is in the data. */
export function somePixel(picture: Picture, box: Box, test: (at: number) => boolean): boolean {
  const [left, top, right, bottom] = picture.placeOf(box);
  for (let y = top; y <= Math.min(bottom, picture.height - 1); y++)
    for (let x = left; x <= Math.min(right, picture.width - 1); x++) if (test((y * picture.width + x) * 4)) return true;
  return false;
}
