import type { Hiding } from '../../schema/source';
import type { BackdropIndex } from './backdrops';
import { isLegible, parseColour } from './colour';
import { attributeOf, boundsOf, tagOf } from './dom';
import { areaOf, type Box, intersect, isSliver, onPage } from './geometry';
import { isClosedDetails, type Surroundings } from './surroundings';

const MIN_OPACITY = 0.1;
const MIN_SHARE_UNCLIPPED = 0.15;
const MIN_FONT_PX = 5;
const MIN_LINE_PX = 4;
const MIN_PX_PER_CHARACTER = 0.6;
const MAX_PANEL_DEPTH = 4;

let measuringRange: Range | undefined;

/** Why a person cannot see this text, `unknown` when we cannot tell, or nothing when they can. */
export function hidingOf(text: CharacterData, around: Surroundings, backdrops: BackdropIndex): Hiding | undefined {
  const hiding = around.hiding ?? styleHiding(text, around, backdrops);
  const mayOpen = hiding && !/colour|tiny|markup|unknown/.test(hiding);
  return mayOpen && (around.foldable || (hiding !== 'off-screen' && followsToggle(around))) ? 'folded' : hiding;
}

/** An accordion's panel stands right after the button, or the heading with a button, that opens it. */
function followsToggle(around: Surroundings): boolean {
  let above: Surroundings | undefined = around;
  for (let depth = 0; above && depth < MAX_PANEL_DEPTH; depth++, above = above.parent) {
    const before: Element | null = Reflect.get(Element.prototype, 'previousElementSibling', above.element);
    const isHeading = before && /^(?:h[1-6]|dt)$/.test(tagOf(before));
    const toggles = [before, isHeading && Reflect.get(Element.prototype, 'firstElementChild', before)];
    if (toggles.some((toggle) => toggle && attributeOf(toggle, 'aria-expanded') === 'false')) return true;
  }
  return false;
}

function styleHiding(text: CharacterData, around: Surroundings, backdrops: BackdropIndex): Hiding | undefined {
  const { style } = around;
  if (!style) return 'display';
  // The page took it away while we paused, or has not been given a viewport yet.
  if (!text.isConnected || innerWidth === 0) return 'unknown';
  if (isClosedDetails(around.element)) return 'folded';
  if (style.visibility !== 'visible') return 'visibility';
  if (around.opacity < MIN_OPACITY) return 'opacity';
  if (Number.parseFloat(style.fontSize) < MIN_FONT_PX) return 'tiny';

  const box = textBox(text, around);
  if (box.bottom - box.top < MIN_LINE_PX || (box.right - box.left < MIN_LINE_PX && isSqueezed(box, text))) {
    return areaOf(box) === 0 && !isTransformed(around) ? 'display' : 'tiny';
  }
  if (areaOf(intersect(box, around.reachable)) === 0) return 'off-screen';
  if (isSliver(around.clip)) return 'zero-size';
  if (areaOf(intersect(box, around.clip)) <= areaOf(box) * MIN_SHARE_UNCLIPPED) return 'clipped';
  if (backdrops.covers(box, around)) return 'covered';
  return colourHiding(box, around, style, backdrops);
}

function textBox(text: CharacterData, { element }: Surroundings): Box {
  // The text of a field is drawn by the browser's own parts, which a range cannot measure.
  if (element instanceof HTMLTextAreaElement) return onPage(boundsOf(element));
  measuringRange ??= new Range();
  measuringRange.selectNodeContents(text);
  return onPage(measuringRange.getBoundingClientRect());
}

function isSqueezed(box: Box, text: CharacterData): boolean {
  return (box.right - box.left) / text.data.replace(/\P{L}/gu, '').length < MIN_PX_PER_CHARACTER;
}

function isTransformed(around: Surroundings | undefined): boolean {
  for (let above = around; above; above = above.parent) {
    if (above.style && (above.style.transform !== 'none' || above.style.scale !== 'none')) return true;
  }
  return false;
}

function colourHiding(
  box: Box,
  around: Surroundings,
  style: CSSStyleDeclaration,
  backdrops: BackdropIndex,
): Hiding | undefined {
  const isSvg = around.element instanceof SVGElement;
  const paint = isSvg ? style.fill : style.webkitTextFillColor;
  if (paint.startsWith('url')) return undefined;
  const ink = parseColour(paint === 'none' ? 'rgba(0, 0, 0, 0)' : paint);
  const opacity = around.opacity * (isSvg ? Number(style.fillOpacity) : 1);
  const isClear = ink[3] * opacity < MIN_OPACITY;
  const isFaint = isClear || (around.background !== undefined && !isLegible(ink, around.background, opacity));
  if (!isFaint && (around.layer.length === 0 || !around.background)) return undefined;

  const outlines: string[] = style.textShadow.match(/\w+\([^)]*\)/g) ?? [];
  if (Number.parseFloat(style.webkitTextStrokeWidth) > 0) outlines.push(style.webkitTextStrokeColor);
  const isOutlined = outlines
    .map(parseColour)
    .some((outline) => (around.background ? isLegible(outline, around.background, opacity) : outline[3] > 0));
  if (isFaint && (isOutlined || isPaintedThroughText(around) || (isSvg && style.stroke !== 'none'))) return 'unknown';
  if (isClear) return 'colour';
  const under = backdrops.beneath(box, around).at(-1);
  if (under?.colour) return isLegible(ink, under.colour, opacity) ? undefined : isFaint ? 'colour' : 'unknown';
  if (!isFaint) return undefined;
  return under || hasPaintedPseudoElement(around) ? 'unknown' : 'colour';
}

function isPaintedThroughText(around: Surroundings): boolean {
  return around.style?.backgroundClip === 'text' || around.parent?.style?.backgroundClip === 'text';
}

/** Buttons and banners often draw their background in a `::before` box, which has no rectangle that we can read. */
function hasPaintedPseudoElement(around: Surroundings): boolean {
  let above: Surroundings | undefined = around;
  for (let depth = 0; above && depth < 6; depth++, above = above.parent) {
    for (const pseudo of ['::before', '::after']) {
      const style = getComputedStyle(above.element, pseudo);
      const paints = style.backgroundImage !== 'none' || parseColour(style.backgroundColor)[3] > 0;
      if (paints && style.content !== 'none' && style.position === 'absolute') return true;
    }
  }
  return false;
}
