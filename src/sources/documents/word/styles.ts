import type { Hiding } from '../../../schema/source';
import { type Colour, fromHex, isLegible, WHITE } from '../../page/colour';
import { type Attributes, visitXml } from '../xml';

/** The properties of a run, a paragraph or a cell that bear on whether its text shows, and what it says. */
export interface Look {
  isHidden?: boolean;
  isRaised?: boolean;
  isStruck?: boolean;
  /** The numbered list that a paragraph is in, and how deep. */
  list?: string;
  level?: number;
  isUnpainted?: boolean;
  /** Null for automatic, which always contrasts. */
  ink?: Colour | null;
  ground?: Colour | 'unknown';
  /** Of a table, until its first row is met. */
  hasFilledHead?: boolean;
  points?: number;
  widthPercent?: number;
  isHeading?: boolean;
}

const OFF = /^(?:0|false|off)$/i;
const MIN_POINTS = 3;
const MAX_INHERITANCE = 20;

/** What one element inside a set of properties says. `parent` is the element around it. */
export function lookOf(name: string, { val, fill, color }: Attributes, parent: string): Look {
  switch (name) {
    case 'vertAlign':
      return { isRaised: val === 'superscript' };
    case 'vanish':
      return { isHidden: !OFF.test(val ?? '') };
    case 'strike':
    case 'dstrike':
      return { isStruck: !OFF.test(val ?? '') };
    case 'numId':
      return { list: val };
    case 'ilvl':
      return { level: Number(val) };
    case 'outlineLvl':
      return { isHeading: val !== '9' };
    case 'name':
      return /^(?:heading \d|title)$/i.test(val ?? '') ? { isHeading: true } : {};
    case 'color':
      return parent === 'rPr' ? { ink: fromHex(val) ?? null } : {};
    case 'sz':
      return parent === 'rPr' ? { points: Number.parseFloat(val ?? '') / (val?.endsWith('pt') ? 1 : 2) } : {};
    case 'w':
      return parent === 'rPr' ? { widthPercent: Number.parseFloat(val ?? '') } : {};
    case 'noFill':
      return parent === 'textFill' ? { isUnpainted: true } : {};
    case 'highlight':
      return val === 'none' ? {} : { ground: val === 'white' ? WHITE : val === 'black' ? [0, 0, 0, 1] : 'unknown' };
    case 'shd':
    case 'background': {
      const ground = fromHex(name === 'background' || val === 'solid' ? color : fill);
      return ground ? { ground } : {};
    }
    default:
      return {};
  }
}

export function hidingOf({
  isHidden,
  isUnpainted,
  ink,
  ground = WHITE,
  points = 11,
  widthPercent = 100,
}: Look): Hiding | undefined {
  if (isHidden) return 'display';
  if (isUnpainted) return 'opacity';
  if (points * Math.min(1, widthPercent / 50) < MIN_POINTS) return 'tiny';
  return ink && ground !== 'unknown' && !isLegible(ink, ground, 1) ? 'colour' : undefined;
}

export interface Styles {
  /** What a paragraph has before any style of its own. */
  defaults: Look;
  usualParagraph?: string;
  /** With all that the style inherits. */
  lookFor(id: string | undefined): Look;
}

export function readStyles(xml: string): Styles {
  const all = new Map<string | undefined, { look: Look; basedOn?: string }>();
  const path: string[] = [];
  const defaults: Look = {};
  let style: { look: Look; basedOn?: string } = { look: defaults };
  let region: string | undefined;
  let usualParagraph: string | undefined;
  visitXml(xml, {
    open(name, attributes) {
      if (name === 'style') {
        style = { look: {} };
        all.set(attributes.styleId ?? '', style);
        if (attributes.type === 'paragraph' && /^(?:1|true|on)$/.test(attributes.default ?? ''))
          usualParagraph = attributes.styleId;
      } else if (name === 'basedOn') style.basedOn = attributes.val;
      else if (name === 'tblStylePr') region = attributes.type;
      // A table's style may fill only some rows: most often the first.
      else if (path.includes('tblStylePr'))
        Object.assign(
          style.look,
          name === 'shd' && (region === 'firstRow' ? { hasFilledHead: true } : { ground: 'unknown' }),
        );
      else Object.assign(style.look, lookOf(name, attributes, path.at(-1) ?? ''));
      path.push(name);
    },
    close: () => path.pop(),
  });
  const lookFor = (id: string | undefined, depth = 0): Look => {
    const { look, basedOn } = all.get(id) ?? {};
    return look && depth < MAX_INHERITANCE ? { ...lookFor(basedOn, depth + 1), ...look } : {};
  };
  return { defaults, usualParagraph, lookFor };
}
