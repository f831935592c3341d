import type { Pdf } from '../documents/pdf/pdf';

const SIDE = 900;
/** How much of the page is shown above and below the place, in pixels. */
const AROUND = 90;
const OUTLINE = '#d92d20';

/** A strip of a passage's page with its place outlined, as a data address. It needs a browser's canvas. */
export function placeAsImage({ pictureOf }: Pick<Pdf, 'pictureOf'>, passage: number): string | undefined {
  const found = pictureOf?.(passage, SIDE);
  if (!found) return undefined;
  const { picture, place } = found;
  const [left, top, right, bottom] = place;
  const from = Math.max(0, top - AROUND);
  const canvas = Object.assign(document.createElement('canvas'), {
    width: picture.width,
    height: Math.min(picture.height, bottom + AROUND) - from,
  });
  const context = canvas.getContext('2d');
  if (!context) return undefined;
  context.putImageData(new ImageData(new Uint8ClampedArray(picture.data), picture.width), 0, -from);
  Object.assign(context, { strokeStyle: OUTLINE, lineWidth: 3 });
  context.strokeRect(left - 4, top - from - 4, right - left + 8, bottom - top + 8);
  return canvas.toDataURL();
}
