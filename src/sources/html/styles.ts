import type { Hiding } from '../../schema/source';
import { type Colour, fromHex, isLegible, WHITE } from '../page/colour';

const HIDING_STYLES: [RegExp, Hiding][] = [
  [/(?:^|;)display:none/, 'display'],
  [/visibility:hidden/, 'visibility'],
  [/(?:^|;)opacity:(?:0|0?\.0\d*)(?:[;!]|$)/, 'opacity'],
  [/font-size:(?:0[a-z%]*|[0-3](?:\.\d+)?p[xt])(?:[;!]|$)/, 'tiny'],
  [/(?:left|top|text-indent):-\d{4}/, 'off-screen'],
  [/clip:rect\((?:[01](?:px)?,?){4}\)/, 'clipped'],
  [/(?:^|;)color:transparent|(?:^|;)color:([^;]+);(?:.*;)?background(?:-color)?:\1(?:;|$)/, 'colour'],
];

/** Style rules whose selector is one class or one id. */
export function simpleRules(html: string): Map<string, Hiding> {
  const rules = [
    ...html.matchAll(/(?<=<style[^>]{0,200}>|[};/])\s{0,200}([.#][\w-]{1,100})\s{0,20}\{([^{}]{1,2000})(?=\})/gi),
  ];
  return new Map(
    rules.flatMap(([, selector = '', body = '']) => {
      const hiding = hidingIn(body);
      return hiding ? [[selector, hiding] as const] : [];
    }),
  );
}

export function hidingIn(declarations: string): Hiding | undefined {
  return HIDING_STYLES.find(([pattern]) => pattern.test(compacted(declarations)))?.[1];
}

/** A size or a visibility is only inherited. Mail sets a row's size to 0, and gives each of its columns their own. */
export function undoes(declarations: string, hiding: Hiding | undefined): boolean {
  if (hiding === 'visibility') return compacted(declarations).includes('visibility:visible');
  return hiding === 'tiny' && /font(?:-size)?:[^;]*\d(?:px|pt|rem)/.test(compacted(declarations));
}

/** Absent where a style sheet or a picture may have set them. */
export interface Paint {
  ink?: Colour;
  ground?: Colour;
}

export function paintAtTop(html: string): Paint {
  return /<link[^<>]{0,500}stylesheet|\{[^{}<]{0,2000}background/i.test(html) ? {} : { ground: WHITE };
}

export function paintInside(outer: Paint, declarations: string, attribute: (name: string) => string | null): Paint {
  const compact = compacted(declarations);
  const ink = /(?:^|;)color:([^;!]+)/.exec(compact)?.[1] ?? attribute('color');
  const ground =
    /(?:^|;)background(?:-color|-image)?:([^;!]+)/.exec(compact)?.[1] ??
    attribute('background') ??
    attribute('bgcolor');
  // A link has a colour of its own.
  const inherited = attribute('href') === null ? outer.ink : undefined;
  return {
    ink: ink === null ? inherited : colourOf(ink),
    ground: ground === null || /^(?:none|transparent)$/.test(ground) ? outer.ground : colourOf(ground),
  };
}

export function isFaint({ ink, ground }: Paint): boolean {
  return ink !== undefined && ground !== undefined && !isLegible(ink, ground, 1);
}

function colourOf(css: string): Colour | undefined {
  const [red, green = 0, blue = 0] = /^rgb\((\d+),(\d+),(\d+)\)$/.exec(css)?.slice(1).map(Number) ?? [];
  return red === undefined ? fromHex(css.replace(/^white$/i, 'fff').replace(/^black$/i, '000')) : [red, green, blue, 1];
}

function compacted(declarations: string): string {
  return declarations.slice(0, 2000).toLowerCase().replace(/\s+/g, '');
}
