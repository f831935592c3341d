import * as z from 'zod';
import { gapSchema } from './gaps';

export const spanSchema = z.object({ start: z.int().nonnegative(), end: z.int().nonnegative() });
export type Span = z.infer<typeof spanSchema>;

/** The part of a page or a document that carried the text. */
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
  'envelope',
  'note',
  'bookmark',
  'property',
  'revision',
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
  'aside',
  'partly',
  'unknown',
]);
export type Hiding = z.infer<typeof hidingSchema>;

/** A line of shown and hidden words, as an agent reads it. `at` is where a piece stands in its own passage. */
const mixedLineSchema = z.object({
  text: z.string(),
  pieces: z.array(spanSchema.extend({ at: z.int(), isShown: z.boolean() })),
});

export const passageSchema = z.object({
  /** Names it within one document. A page's repeated passages share an id. */
  id: z.int(),
  text: z.string(),
  channel: channelSchema,
  where: z.string(),
  /** In a PDF, from 1. */
  page: z.int().optional(),
  /** Absent when the text is plainly visible. */
  hiding: hidingSchema.optional(),
  /** The stretches that the page marks as quotation or code. */
  quotes: z.array(spanSchema).optional(),
  /** It is a list item, a table cell or a JSON string, and not running prose. */
  isItem: z.boolean().optional(),
  /** In a project: program text with its strings, a prompt that is meant for another model, or a line that a search found. */
  use: z.enum(['code', 'prompt', 'fragment']).optional(),
  /** It does not follow on from the passage before it. */
  isApart: z.boolean().optional(),
  /** It stands in the same hidden element as the passage before it. */
  sharesHolder: z.boolean().optional(),
  /** Set on the hidden words of a line whose shown words are the passage before it. */
  mixedLine: mixedLineSchema.optional(),
});
export type Passage = z.infer<typeof passageSchema>;

/** Anything to screen, once a reader has read it. Nothing after the reader knows its format. */
export const sourceSchema = z.object({
  /** In reading order. */
  passages: z.array(passageSchema),
  /** What the reader could not read. */
  gaps: z.array(gapSchema),
  /** Who is expected to speak in it: the project that an agent works in, or its instructions. By default, an outsider. */
  origin: z.enum(['project', 'instructions']).optional(),
});
export type Source = z.infer<typeof sourceSchema>;

/** A stretch of a passage to withhold. */
export const cutSchema = z.object({ passage: z.int(), span: spanSchema });
export type Cut = z.infer<typeof cutSchema>;
