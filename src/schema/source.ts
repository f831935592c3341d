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
  'label',
  'aside',
  'partly',
  'unknown',
]);
export type Hiding = z.infer<typeof hidingSchema>;

/** Where a text came from. The tool, the command and the path decide it, and the text has no say. */
export const originSchema = z.enum(['outside', 'project', 'instructions']);
export type Origin = z.infer<typeof originSchema>;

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
  /** It is program text, strings included, and not a comment. */
  isCode: z.boolean().optional(),
  /** Set where it differs from its source's, as for one file of a diff. */
  origin: originSchema.optional(),
  /** It does not follow on from the passage before it. */
  isApart: z.boolean().optional(),
  /** It stands in the same hidden element as the passage before it. */
  sharesContainer: z.boolean().optional(),
  /** List labels and Markdown's marks, for a document's clean text. They hold no words, and would split those that are screened. */
  marks: z.array(z.object({ at: z.int(), text: z.string() })).optional(),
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
  /** Outside, by default. */
  origin: originSchema.optional(),
  /** It is a frame of a page, or a change to one. */
  isPart: z.boolean().optional(),
});
export type Source = z.infer<typeof sourceSchema>;

const cutSpanSchema = spanSchema.extend({
  /** Characters that would break the format if the marker brought them here. */
  reserved: z.string().optional(),
  /** It starts a value that has no quotation marks, where a bracket would open a list. */
  startsBare: z.boolean().optional(),
});
export type CutSpan = z.infer<typeof cutSpanSchema>;

/** A stretch of a passage to withhold. */
export const cutSchema = z.object({
  passage: z.int(),
  span: cutSpanSchema,
  fingerprints: z.array(z.string()).optional(),
});
export type Cut = z.infer<typeof cutSchema>;
