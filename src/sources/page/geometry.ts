export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

export const EVERYWHERE: Box = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };
const NOWHERE: Box = { left: 0, top: 0, right: 0, bottom: 0 };
/** Screen-reader text is clipped to one pixel; nothing is legible in two. */
const MAX_SLIVER_PX = 2;

/** From the viewport's coordinates to the page's, which scrolling between two measurements does not disturb. */
export function onPage(rect: DOMRect): Box {
  const { scrollX, scrollY } = window;
  return {
    left: rect.left + scrollX,
    top: rect.top + scrollY,
    right: rect.right + scrollX,
    bottom: rect.bottom + scrollY,
  };
}

export function intersect(a: Box, b: Box): Box {
  return {
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  };
}

export function isSliver(box: Box): boolean {
  return box.right - box.left <= MAX_SLIVER_PX || box.bottom - box.top <= MAX_SLIVER_PX;
}

export function areaOf(box: Box): number {
  return Math.max(0, box.right - box.left) * Math.max(0, box.bottom - box.top);
}

/** What `clip: rect(top, right, bottom, left)` leaves of a box. */
export function clipRectBox(clip: string, box: Box): Box {
  const [top, right, bottom, left] = clip.slice(5, -1).split(/,? +/).map(Number.parseFloat);
  const edge = (origin: number, offset: number | undefined, auto: number): number =>
    offset === undefined || Number.isNaN(offset) ? auto : origin + offset;
  return {
    left: edge(box.left, left, box.left),
    top: edge(box.top, top, box.top),
    right: edge(box.left, right, box.right),
    bottom: edge(box.top, bottom, box.bottom),
  };
}

/** The bounds of what a computed `clip-path` leaves of a box. Shapes that we cannot measure leave everything. */
export function clipPathBox(clipPath: string, box: Box): Box {
  const [, shape, body = ''] = /^(\w+)\(([^()]*)\)/.exec(clipPath) ?? [];
  const lengths = (body.split(/\bat\b|\bround\b/)[0] ?? '').match(/-?[\d.]+(?:%|px)?/g) ?? [];
  const scaled = (length: string, size: number): number =>
    Number.parseFloat(length) * (length.endsWith('%') ? size / 100 : 1);
  const x = (length: string): number => scaled(length, box.right - box.left);
  const y = (length: string): number => scaled(length, box.bottom - box.top);
  if (shape === 'inset') {
    const [top = '0', right = top, bottom = top, left = right] = lengths;
    return {
      left: box.left + x(left),
      top: box.top + y(top),
      right: box.right - x(right),
      bottom: box.bottom - y(bottom),
    };
  }
  if (shape === 'circle' || shape === 'ellipse') return lengths.some((radius) => x(radius) <= 1) ? NOWHERE : box;
  if (shape !== 'polygon') return EVERYWHERE;
  const xs = lengths.filter((_, index) => index % 2 === 0).map((length) => box.left + x(length));
  const ys = lengths.filter((_, index) => index % 2 === 1).map((length) => box.top + y(length));
  return { left: Math.min(...xs), top: Math.min(...ys), right: Math.max(...xs), bottom: Math.max(...ys) };
}
