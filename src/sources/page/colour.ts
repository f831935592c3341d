/** Red, green and blue from 0 to 255, alpha from 0 to 1. */
export type Colour = readonly [number, number, number, number];

export const WHITE: Colour = [255, 255, 255, 1];

/** Pale grey small print (#ccc on white) has a ratio of 1.6; #eee on white, which nobody reads, has 1.16. */
const MIN_LEGIBLE_CONTRAST = 1.2;
const parsed = new Map<string, Colour>();
let pixel: OffscreenCanvasRenderingContext2D | null | undefined;

/** Resolves any computed colour. Painting it is the only way to get sRGB from `oklch()` and its kin. */
export function parseColour(css: string): Colour {
  let colour = parsed.get(css);
  if (!colour) {
    colour = css.startsWith('rgb') ? fromChannels(css) : fromPaint(css);
    if (parsed.size > 2000) parsed.clear();
    parsed.set(css, colour);
  }
  return colour;
}

export function fromHex(hex = ''): Colour | undefined {
  const digits = /^#?([\da-f]{3}|[\da-f]{6})$/i.exec(hex)?.[1];
  const pairs = digits?.length === 3 ? [...digits].map((digit) => digit + digit) : digits?.match(/../g);
  const [red, green = 0, blue = 0] = pairs?.map((pair) => Number.parseInt(pair, 16)) ?? [];
  return red === undefined ? undefined : [red, green, blue, 1];
}

function fromChannels(css: string): Colour {
  const [red = 0, green = 0, blue = 0, alpha = 1] = css.match(/[\d.]+/g)?.map(Number) ?? [];
  return [red, green, blue, alpha];
}

function fromPaint(css: string): Colour {
  pixel ??= new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
  if (!pixel) throw new Error('The browser gave no canvas to resolve colours with.');
  pixel.clearRect(0, 0, 1, 1);
  pixel.fillStyle = css;
  pixel.fillRect(0, 0, 1, 1);
  const [red = 0, green = 0, blue = 0, alpha = 0] = pixel.getImageData(0, 0, 1, 1).data;
  return [red, green, blue, alpha / 255];
}

export function blend(top: Colour, opaqueBottom: Colour, opacity = 1): Colour {
  const alpha = top[3] * opacity;
  const mix = (channel: 0 | 1 | 2): number => top[channel] * alpha + opaqueBottom[channel] * (1 - alpha);
  return [mix(0), mix(1), mix(2), 1];
}

export function isLegible(ink: Colour, background: Colour, opacity: number): boolean {
  const text = luminance(blend(ink, background, opacity)) + 0.05;
  const ground = luminance(background) + 0.05;
  // Red on green of the same luminance is ugly, but it shows.
  const hueDistance =
    Math.hypot(ink[0] - background[0], ink[1] - background[1], ink[2] - background[2]) * ink[3] * opacity;
  return Math.max(text, ground) / Math.min(text, ground) >= MIN_LEGIBLE_CONTRAST || hueDistance > 90;
}

function luminance([red, green, blue]: Colour): number {
  const linear = (channel: number): number =>
    channel <= 10 ? channel / 3294 : ((channel / 255 + 0.055) / 1.055) ** 2.4;
  return 0.2126 * linear(red) + 0.7152 * linear(green) + 0.0722 * linear(blue);
}
