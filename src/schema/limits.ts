/** The most that is read of one document or text. Past either, the verdict is at best DEGRADED. */
export const MAX_CHARACTERS = 10_000_000;
export const MAX_NODES = 500_000;
/** For HTML that is parsed and not rendered. The parser's time grows with the square of the depth. */
export const MAX_DEPTH = 2000;
export const MAX_MARKUP_CHARACTERS = 25_000_000;
