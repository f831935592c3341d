/** What parts a sentence from the next, the weakest first. `open` is a line break that may be a wrap, and `value` a format's own syntax. */
export const BOUNDARIES = ['wrap', 'clause', 'sentence', 'open', 'line', 'item', 'paragraph', 'value'] as const;
export type Boundary = (typeof BOUNDARIES)[number];
