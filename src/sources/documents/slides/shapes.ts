import type { Hiding } from '../../../schema/source';
import { blend, type Colour, fromHex, isLegible, WHITE } from '../../page/colour';
import { childOf, find, isTrue, type XmlNode } from '../xml';

/** Left, top, right and bottom. */
type Box = [number, number, number, number];
/** A fill, or `unknown` for a picture, a gradient or a colour that we cannot work out. */
type Paint = Colour | 'unknown';

/** What a slide takes from its layout, its master and their theme. */
export interface Stage {
  size: Box;
  ground: Paint;
  colourNamed(name: string): Colour | undefined;
}

export interface Shape {
  node: XmlNode;
  /** Absent for a placeholder that stands where its layout puts it. */
  box?: Box;
  fill?: Paint;
  isHidden: boolean;
}

const MIN_POINTS = 3;
const SHAPES = /^(?:sp|pic|graphicFrame|cxnSp)$/;

/** The shapes of a slide, from the lowest up, with the groups around them undone. */
export function shapesIn(
  group: XmlNode | undefined,
  stage: Pick<Stage, 'colourNamed'>,
  toSlide = (box: Box): Box => box,
  isHidden = false,
): Shape[] {
  return (group?.children ?? []).flatMap((node): Shape[] => {
    const isOff = isHidden || isTrue(find(node, 'cNvPr')?.attributes.hidden);
    const frame = childOf(node, 'xfrm') ?? childOf(childOf(node, 'spPr') ?? childOf(node, 'grpSpPr'), 'xfrm');
    const box = boxOf(frame, 'off', 'ext');
    if (SHAPES.test(node.name)) {
      const styled =
        Number(find(node, 'fillRef')?.attributes.idx) > 0 ? colourIn(find(node, 'fillRef'), stage) : undefined;
      const fill = node.name === 'sp' ? paintIn(childOf(node, 'spPr'), stage, styled) : 'unknown';
      return [{ node, box: box && toSlide(box), fill, isHidden: isOff }];
    }
    const inner = boxOf(frame, 'chOff', 'chExt');
    return shapesIn(node, stage, (own) => toSlide(box && inner ? mapped(own, inner, box) : own), isOff);
  });
}

/** `run` is the properties of some text in the shape, and `below` are the shapes under that. */
export function hidingOf(
  run: XmlNode | undefined,
  { box, fill, isHidden }: Shape,
  below: readonly Shape[],
  stage: Stage,
): Hiding | undefined {
  if (isHidden) return 'display';
  if (box && !overlap(box, stage.size)) return 'off-screen';
  if (Number(run?.attributes.sz ?? 1800) / 100 < MIN_POINTS) return 'tiny';
  if (childOf(run, 'noFill') && !childOf(run, 'ln')) return 'opacity';
  const ink = paintIn(run, stage);
  if (!ink || ink === 'unknown') return undefined;
  const under = below.findLast((other) => other.fill && (!box || !other.box || overlap(box, other.box)));
  const highlight = childOf(run, 'highlight');
  const ground = (highlight && colourIn(highlight, stage)) ?? fill ?? under?.fill ?? stage.ground;
  if (ink[3] < 0.1) return 'opacity';
  return ground === 'unknown' || isLegible(ink, blend(ground, WHITE), 1) ? undefined : 'colour';
}

/** Whether a picture or an opaque shape among those `above` lies over all of this one. */
export function isCovered({ box }: Shape, above: readonly Shape[]): boolean {
  const isOpaque = ({ node, fill, isHidden }: Shape): boolean =>
    !isHidden && (node.name === 'pic' || (Array.isArray(fill) && fill[3] > 0.9));
  return above.some((other) => box && other.box && contains(other.box, box) && isOpaque(other));
}

/** The fill among some properties. */
export function paintIn(
  properties: XmlNode | undefined,
  stage: Pick<Stage, 'colourNamed'>,
  usual?: Paint,
): Paint | undefined {
  const fill = properties?.children.find(({ name }) => name.endsWith('Fill'));
  if (!fill) return usual;
  return fill.name === 'noFill' ? undefined : fill.name === 'solidFill' ? colourIn(fill, stage) : 'unknown';
}

export function colourIn(holder: XmlNode | undefined, { colourNamed }: Pick<Stage, 'colourNamed'>): Paint {
  const [colour] = holder?.children ?? [];
  const { val = '', lastClr } = colour?.attributes ?? {};
  const base =
    colour?.name === 'schemeClr'
      ? colourNamed(val)
      : fromHex(lastClr ?? (val === 'white' ? 'fff' : val === 'black' ? '000' : val));
  const share = (name: string, usual: number): number =>
    Number(childOf(colour, name)?.attributes.val ?? usual * 100_000) / 100_000;
  const shade = (channel: number): number => Math.min(255, channel * share('lumMod', 1) + 255 * share('lumOff', 0));
  const isOtherwiseChanged = colour?.children.some(({ name }) => !/^(?:lumMod|lumOff|alpha)$/.test(name));
  return base && !isOtherwiseChanged ? [shade(base[0]), shade(base[1]), shade(base[2]), share('alpha', 1)] : 'unknown';
}

function boxOf(frame: XmlNode | undefined, corner: string, extent: string): Box | undefined {
  const [{ x, y } = {}, { cx, cy } = {}] = [corner, extent].map((name) => childOf(frame, name)?.attributes);
  return x && cx ? [Number(x), Number(y), Number(x) + Number(cx), Number(y) + Number(cy)] : undefined;
}

function mapped(box: Box, from: Box, to: Box): Box {
  return box.map((value, side) => {
    const [start, end] = side % 2 === 0 ? ([0, 2] as const) : ([1, 3] as const);
    return to[start] + ((value - from[start]) * (to[end] - to[start])) / (from[end] - from[start] || 1);
  }) as Box;
}

function contains(outer: Box, inner: Box): boolean {
  return outer[0] <= inner[0] && outer[1] <= inner[1] && outer[2] >= inner[2] && outer[3] >= inner[3];
}

function overlap(a: Box, b: Box): boolean {
  return a[0] < b[2] && b[0] <= a[2] && a[1] < b[3] && b[1] <= a[3];
}
