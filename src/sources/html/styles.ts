import type { Hiding } from '../../schema/source';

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
    ...html.matchAll(/(?<=<style[^>]{0,200}>|\})\s{0,200}([.#][\w-]{1,100})\s{0,20}\{([^{}]{1,2000})(?=\})/gi),
  ];
  return new Map(
    rules.flatMap(([, selector = '', body = '']) => {
      const hiding = hidingIn(body);
      return hiding ? [[selector, hiding] as const] : [];
    }),
  );
}

export function hidingIn(declarations: string): Hiding | undefined {
  const compact = declarations.slice(0, 2000).toLowerCase().replace(/\s+/g, '');
  return HIDING_STYLES.find(([pattern]) => pattern.test(compact))?.[1];
}
