/** The most that is read of one document or text. Past either, the verdict is at best DEGRADED. */
export const MAX_CHARACTERS = 10_000_000;
export const MAX_NODES = 500_000;
/** For HTML and XML that are parsed and not rendered. A parser's time grows with the square of the depth. */
export const MAX_DEPTH = 2000;
export const MAX_ATTRIBUTES = 1000;
export const MAX_MARKUP_CHARACTERS = 25_000_000;
/** For a file, with all that is attached to it. Past any of these it is refused, or an attachment goes unread. */
export const MAX_FILE_BYTES = 200_000_000;
export const MAX_UNPACKED_BYTES = 200_000_000;
/** The tags and attributes of an Office file. A thousand pages have about a million, and so have 200,000 cells. */
export const MAX_XML_ITEMS = 4_000_000;
export const MAX_PAGES = 5000;
export const MAX_NESTING = 8;
/** For the built-in tiers. It is several times what the largest allowed page takes. */
export const TIME_LIMIT_SECONDS = 60;
