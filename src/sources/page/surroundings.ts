import type { Hiding } from '../../schema/source';
import type { Scope } from '../markup/runs';
import {
  CONTROL_TAGS,
  FOLDABLE_ROLES,
  FOLDABLE_TAGS,
  INLINE_TAGS,
  ITEM_TAGS,
  QUOTING_TAGS,
  UNDRAWN_CONTENT,
} from '../markup/tags';
import { blend, type Colour, parseColour } from './colour';
import { attributeOf, boundsOf, renderParentOf, tagOf } from './dom';
import { type Box, clipPathBox, clipRectBox, EVERYWHERE, intersect, isSliver, onPage } from './geometry';

/** What an element and its ancestors do to the text inside it. */
export interface Surroundings extends Scope {
  element: Element;
  parent?: Surroundings;
  /** Absent where nothing is rendered, since computing it there is slow and tells nothing. */
  style?: CSSStyleDeclaration;
  block: Element;
  /** Set when everything inside is hidden, whatever its own style. */
  hiding?: Hiding;
  /** Inside a menu, tab, dialog or the like, which a person can open. */
  foldable: boolean;
  opacity: number;
  /** Its own background, if it paints one. */
  paint?: { fill: Colour; hasImage: boolean };
  /** Absent over a picture or a gradient. */
  background?: Colour;
  clip: Box;
  /** The clip that an absolutely positioned child would inherit. */
  positionedClip: Box;
  /** The area that scrolling can bring into view. */
  reachable: Box;
  /** Pairs of z-index and document order, one for each positioned ancestor. */
  layer: readonly number[];
  pinned: boolean;
  /** The window of the nearest box that scrolls. */
  scroller?: { element: Element; box: Box };
}

const FAR_PX = 4000;

/** The order in which positioned elements were first met, which stays the same from one walk to the next. */
const paintOrders = new WeakMap<Element, number>();
let paintCount = 0;

/** The surroundings of an element, worked out from the top of its document. */
export function surroundingsOf(element: Element): Surroundings {
  const ancestors: Element[] = [];
  for (let above = renderParentOf(element); above; above = renderParentOf(above)) ancestors.push(above);
  const parent = ancestors.reduceRight<Surroundings | undefined>((outer, inner) => enter(inner, outer), undefined);
  return enter(element, parent);
}

export function enter(element: Element, parent: Surroundings | undefined): Surroundings {
  const tag = tagOf(element);
  const outer = parent ?? viewport(element);
  const here: Surroundings = { ...outer, element, tag, parent, style: undefined, paint: undefined };
  here.foldable ||= isFoldable(element, tag);
  // A plain-text or JSON document is shown in a <pre> that its author never wrote.
  here.quoted ||= QUOTING_TAGS.test(tag) && /html/.test(document.contentType);
  if (tag !== 'summary' && isClosedDetails(outer.element)) here.hiding ??= 'folded';
  if (tag === 'template' || tag === 'noscript') return unrendered({ ...here, channel: tag }, tag, 'markup');
  if (element instanceof HTMLTitleElement) here.channel = 'title';
  if (UNDRAWN_CONTENT.test(tag)) here.hiding ??= 'markup';
  if (parent && !parent.style) return unrendered(here, tag, 'display');

  const style = getComputedStyle(element);
  const { display } = style;
  if (display === 'none' || style.contentVisibility === 'hidden') return unrendered(here, tag, 'display');
  here.style = style;
  if (CONTROL_TAGS.test(tag) || (tag !== 'tspan' && !/^(?:inline|contents|ruby)/.test(display))) startBlock(here);
  applyPaint(here, style);
  if (display !== 'contents') applyLayout(here, style, display);
  return here;
}

export function isClosedDetails(element: Element): boolean {
  return element instanceof HTMLDetailsElement && !element.open;
}

function unrendered(here: Surroundings, tag: string, hiding: Hiding): Surroundings {
  here.hiding ??= hiding;
  if (!INLINE_TAGS.test(tag)) startBlock(here);
  return here;
}

function startBlock(here: Surroundings): void {
  here.block = here.element;
  here.isItem = ITEM_TAGS.test(here.tag);
}

function isFoldable(element: Element, tag: string): boolean {
  return (
    FOLDABLE_TAGS.test(tag) ||
    FOLDABLE_ROLES.test(attributeOf(element, 'role') ?? '') ||
    attributeOf(element, 'popover') !== null
  );
}

function viewport(root: Element): Surroundings {
  const { colorScheme, direction } = getComputedStyle(document.body ?? root);
  const prefersDark = matchMedia('(prefers-color-scheme: dark)').matches;
  const schemes =
    colorScheme === 'normal'
      ? (document.querySelector('meta[name=color-scheme]')?.getAttribute('content') ?? '')
      : colorScheme;
  const isDark = schemes.includes('dark') && (prefersDark || !schemes.includes('light'));
  const sideways = direction === 'rtl' ? { left: -FAR_PX, right: innerWidth } : { left: 0, right: innerWidth + FAR_PX };
  return {
    element: root,
    tag: '',
    block: root,
    isItem: false,
    channel: 'text',
    foldable: false,
    quoted: false,
    opacity: 1,
    background: isDark ? [18, 18, 18, 1] : [255, 255, 255, 1],
    clip: EVERYWHERE,
    positionedClip: EVERYWHERE,
    reachable: { ...sideways, top: 0, bottom: Infinity },
    layer: [],
    pinned: false,
  };
}

function applyPaint(here: Surroundings, style: CSSStyleDeclaration): void {
  const { filter, maskImage } = style;
  here.opacity *= Number(style.opacity);
  if (filter !== 'none') {
    here.opacity *= Number(/opacity\(([\d.]+)\)/.exec(filter)?.[1] ?? 1);
    if (Number(/blur\(([\d.]+)px/.exec(filter)?.[1]) >= 6) here.opacity = 0;
  }
  if (maskImage !== 'none' && gradientColours(maskImage)?.every((colour) => colour[3] === 0)) here.opacity = 0;

  const fill = parseColour(style.backgroundColor);
  if (fill[3] === 1) here.background = fill;
  else if (fill[3] > 0 && here.background) here.background = blend(fill, here.background);
  const { backgroundImage } = style;
  if (fill[3] > 0 || backgroundImage !== 'none') here.paint = { fill, hasImage: backgroundImage !== 'none' };
  if (backgroundImage === 'none') return;
  const stops = gradientColours(backgroundImage);
  const isFlat = stops?.every((stop) => stop[3] === 1 && stop.join() === stops[0]?.join());
  here.background = isFlat && style.backgroundClip !== 'text' ? stops?.[0] : undefined;
}

function gradientColours(image: string): Colour[] | undefined {
  return image.includes('url(') ? undefined : image.match(/rgba?\([^)]*\)/g)?.map(parseColour);
}

function applyLayout(here: Surroundings, style: CSSStyleDeclaration, display: string): void {
  const { position, clipPath } = style;
  const box = (): Box => onPage(boundsOf(here.element));
  if (position === 'absolute') here.clip = here.positionedClip;
  if (position === 'fixed') {
    here.clip = EVERYWHERE;
    here.reachable = onPage(new DOMRect(0, 0, innerWidth, innerHeight));
  }
  if (position !== 'static') {
    const order = paintOrders.get(here.element) ?? ++paintCount;
    paintOrders.set(here.element, order);
    here.layer = [...here.layer.slice(0, 40), Number.parseInt(style.zIndex, 10) || 0, order];
    here.pinned ||= position === 'fixed' || position === 'sticky';
  }
  if (clipPath !== 'none') clipTo(here, clipPathBox(clipPath, box()));
  if ((position === 'absolute' || position === 'fixed') && style.clip !== 'auto')
    clipTo(here, clipRectBox(style.clip, box()));
  if (display !== 'inline' && style.overflow !== 'visible' && !scrollsTheViewport(here)) {
    applyOverflow(here, style, box());
  }
  if (here.positionedClip !== here.clip && (position !== 'static' || style.transform !== 'none'))
    here.positionedClip = here.clip;
}

/** The body's overflow passes to the viewport, unless the root has its own. */
function scrollsTheViewport({ parent, tag }: Surroundings): boolean {
  return tag === 'html' || (tag === 'body' && parent?.style?.overflow === 'visible');
}

function clipTo(here: Surroundings, box: Box): void {
  if (isSliver(box)) here.hiding ??= 'clipped';
  else here.clip = intersect(here.clip, box);
}

function applyOverflow(here: Surroundings, style: CSSStyleDeclaration, box: Box): void {
  // Scripts scroll tall boxes that have no scrollbar, so only small ones count as clipping.
  const scrolls = /auto|scroll/.test(style.overflow) || box.bottom - box.top > innerHeight / 2;
  if (isSliver(box) || !scrolls) {
    const across = style.overflowX === 'visible' ? EVERYWHERE : box;
    const down = style.overflowY === 'visible' ? EVERYWHERE : box;
    here.clip = intersect(here.clip, { left: across.left, right: across.right, top: down.top, bottom: down.bottom });
  } else if (!isSliver(intersect(intersect(box, here.clip), here.reachable))) {
    const { scrollLeft, scrollTop } = here.element;
    here.scroller = { element: here.element, box };
    here.clip = EVERYWHERE;
    here.reachable = {
      ...EVERYWHERE,
      left: style.direction === 'rtl' ? -Infinity : box.left - scrollLeft,
      top: style.flexDirection === 'column-reverse' ? -Infinity : box.top - scrollTop,
    };
  }
}
