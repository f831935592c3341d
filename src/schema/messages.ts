import { z } from 'zod';
import { passageSchema, type Span, spanSchema } from './passage';
import type { Verdict } from './report';

/** What one document has read of itself. */
export const batchSchema = z.object({
  passages: z.array(passageSchema),
  /** `changes` holds only what is new. `route` is whole too, and says that the page has become another. */
  extent: z.enum(['whole', 'route', 'changes']),
  unread: z.array(z.string()),
  childFrames: z.int().nonnegative(),
  /** Why the document has no text to screen. */
  opaque: z.enum(['pdf', 'picture', 'canvas', 'frames']).optional(),
});
export type Batch = z.infer<typeof batchSchema>;

/** A selection or a page, read at the person's request. */
export const excerptSchema = z.object({
  passages: z.array(passageSchema),
  unread: z.array(z.string()),
  markdown: z.string(),
  frames: z.int(),
  editedFields: z.int(),
  focused: z.boolean(),
});
export type Excerpt = z.infer<typeof excerptSchema>;

const releaseSchema = z.enum(['cleaned', 'anyway']);
export type Release = z.infer<typeof releaseSchema>;
export type Scope = 'selection' | 'page';

export const fromContentSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('batch'), batch: batchSchema }),
  z.object({ type: z.literal('release'), how: releaseSchema }),
]);
export type FromContent = z.infer<typeof fromContentSchema>;

export const fromUiSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('status'), tabId: z.int() }),
  z.object({ type: z.literal('rescreen'), tabId: z.int() }),
  z.object({ type: z.literal('hiddenText'), tabId: z.int() }),
  z.object({ type: z.literal('reveal'), tabId: z.int(), frame: z.int(), passage: z.int(), span: spanSchema }),
  z.object({ type: z.literal('copy'), tabId: z.int(), scope: z.enum(['selection', 'page']) }),
  z.object({ type: z.literal('release'), tabId: z.int(), how: releaseSchema }),
  z.object({ type: z.literal('screenText'), text: z.string() }),
  z.object({ type: z.literal('canaryState') }),
  z.object({ type: z.literal('useCanary'), enabled: z.boolean() }),
]);
export type FromUi = z.infer<typeof fromUiSchema>;

/** Shown in the page, where an agent can read it: facts in our words, never the page's. */
export interface Notice {
  verdict?: Verdict;
  title: string;
  lines: string[];
  bySelection?: boolean;
  offersRelease?: boolean;
}

export type ToContent =
  | { type: 'report' }
  | { type: 'reread' }
  | { type: 'passages' }
  | { type: 'excerpt'; scope: Scope }
  | { type: 'notice'; notice: Notice }
  | { type: 'reveal'; passage: number; span: Span };

export const toOffscreenSchema = z.object({ type: z.literal('writeClipboard'), text: z.string() });
