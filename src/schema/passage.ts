import * as z from 'zod';

export const spanSchema = z.object({ start: z.int().nonnegative(), end: z.int().nonnegative() });
export type Span = z.infer<typeof spanSchema>;

/** The part of a page that carried the text. */
export const channelSchema = z.enum([
  'text',
  'title',
  'attribute',
  'meta',
  'comment',
  'script',
  'data',
  'style',
  'generated',
  'noscript',
  'template',
  'field',
  'link',
  'url',
  'header',
]);
export type Channel = z.infer<typeof channelSchema>;

/** Why a person does not see the text. */
export const hidingSchema = z.enum([
  'markup',
  'display',
  'visibility',
  'opacity',
  'colour',
  'tiny',
  'off-screen',
  'clipped',
  'zero-size',
  'covered',
  'frame',
  'folded',
  'partly',
  'unknown',
]);
export type Hiding = z.infer<typeof hidingSchema>;

export const passageSchema = z.object({
  /** Unique within one document. */
  id: z.int(),
  text: z.string(),
  channel: channelSchema,
  where: z.string(),
  /** Absent when the text is plainly visible. */
  hiding: hidingSchema.optional(),
  /** The stretches that the page marks as quotation or code. */
  quotes: z.array(spanSchema).optional(),
});
export type Passage = z.infer<typeof passageSchema>;
