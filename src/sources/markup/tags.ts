export const FOLDABLE_TAGS = /^(?:nav|menu|details|dialog|select|datalist)$/;
export const FOLDABLE_ROLES = /^(?:navigation|menu|menubar|tabpanel|dialog|alertdialog|tooltip|listbox)$/;
export const QUOTING_TAGS = /^(?:blockquote|q|code|pre|samp|kbd)$/;
export const ITEM_TAGS = /^(?:li|td|th|dt|dd|option)$/;
/** They stand in a line, and their text is no part of its sentence. */
export const CONTROL_TAGS = /^(?:textarea|button|select)$/;
/** Where no style says otherwise, these go on with their line. */
export const INLINE_TAGS =
  /^(?:a|abbr|b|bdi|bdo|big|br|cite|code|data|del|dfn|em|font|i|img|ins|kbd|label|mark|nobr|q|s|samp|slot|small|span|strike|strong|sub|sup|time|tspan|tt|u|var|wbr)$/;
/** Their children are fallback or metadata, which the browser styles as if it drew them. */
export const UNDRAWN_CONTENT = /^(?:canvas|video|audio|iframe|desc|metadata|defs|symbol|title|annotation)$/;

/** A short CSS-like name, such as `div#offer` or `p.note`. */
export function nameFrom(tag: string, id: string | null, classes: string | null): string {
  const firstClass = classes?.match(/\S+/)?.[0];
  return tag + (id ? `#${id}` : firstClass ? `.${firstClass}` : '').slice(0, 32);
}
