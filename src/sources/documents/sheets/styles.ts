import type { Hiding } from '../../../schema/source';
import { type Colour, fromHex, isLegible, WHITE } from '../../page/colour';
import { childOf, find, findAll, treeOf, type XmlNode } from '../xml';

export interface Font {
  ink?: Colour;
  points?: number;
}

/** How a cell is drawn. `ground` is absent where its fill is one that we cannot work out. */
export interface CellStyle extends Font {
  ground?: Colour;
  format: string;
}

export type Theme = Map<string, Colour | undefined>;

const MIN_POINTS = 3;
/** A colour's number in a theme counts light before dark, unlike the theme itself. */
const THEME_ORDER = ['lt1', 'dk1', 'lt2', 'dk2', ...[1, 2, 3, 4, 5, 6].map((number) => `accent${number}`)];
const INDEXED: Record<string, string> = { 0: '000', 1: 'fff', 8: '000', 9: 'fff', 64: '000', 65: 'fff' };
/** The built-in formats that change what a number says. Dates are written the same everywhere. */
const FORMATS: Record<string, string> = {
  9: '0%',
  10: '0.00%',
  12: '# ?/?',
  13: '# ??/??',
  14: 'yyyy-mm-dd',
  15: 'd-mmm-yy',
  16: 'd-mmm',
  17: 'mmm-yy',
  18: 'h:mm AM/PM',
  20: 'h:mm',
  21: 'h:mm:ss',
  22: 'yyyy-mm-dd h:mm',
};

export const PLAIN: CellStyle = { ground: WHITE, format: 'General' };

/** By the number that a cell names. */
export function cellStylesIn(xml: string, theme: Theme): CellStyle[] {
  const tree = treeOf(xml);
  const [fonts, fills, formats] = ['fonts', 'fills', 'numFmts'].map((name) => find(tree, name)?.children ?? []);
  return findAll(find(tree, 'cellXfs'), 'xf').map(({ attributes: { fontId, fillId, numFmtId = '' } }) => {
    const fill = fills?.[Number(fillId)]?.children[0];
    const isFilled =
      fill && (fill.name !== 'patternFill' || !/^(?:none|gray\d+)$/.test(fill.attributes.patternType ?? 'none'));
    const own = formats?.find(({ attributes }) => attributes.numFmtId === numFmtId)?.attributes.formatCode;
    return {
      ...fontOf(fonts?.[Number(fontId)], theme),
      ground: isFilled ? colourOf(childOf(fill, 'fgColor'), theme) : WHITE,
      format: own ?? FORMATS[Number(numFmtId)] ?? 'General',
    };
  });
}

export function fontOf(font: XmlNode | undefined, theme: Theme): Font {
  return { ink: colourOf(childOf(font, 'color'), theme), points: Number(childOf(font, 'sz')?.attributes.val ?? 11) };
}

export function hidingOf({ ink, ground, points = 11, format }: CellStyle): Hiding | undefined {
  // The fourth section of a format is for text, and an empty one shows none.
  if (/^(?:[^;]*;){3}(?:"\s*")?\s*$/.test(format)) return 'display';
  if (points < MIN_POINTS) return 'tiny';
  return ink && ground && !isLegible(ink, ground, 1) ? 'colour' : undefined;
}

function colourOf(node: XmlNode | undefined, theme: Theme): Colour | undefined {
  const { rgb, theme: slot, indexed, tint = 0 } = node?.attributes ?? {};
  const base = fromHex(rgb?.slice(-6) ?? INDEXED[Number(indexed)]) ?? theme.get(THEME_ORDER[Number(slot)] ?? '');
  const shade = (channel: number): number => channel + Number(tint) * (Number(tint) > 0 ? 255 - channel : channel);
  return base && [shade(base[0]), shade(base[1]), shade(base[2]), 1];
}
