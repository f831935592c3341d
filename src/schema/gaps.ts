import * as z from 'zod';

/** Why a part of a source went unread. `text/labels.ts` has the sentence for each. */
export const gapSchema = z.discriminatedUnion('code', [
  z.object({ code: z.literal('too-long'), read: z.int(), total: z.int() }),
  z.object({ code: z.literal('too-large'), nodes: z.int(), characters: z.int() }),
  z.object({ code: z.literal('frames-silent'), count: z.int() }),
  z.object({ code: z.literal('no-text'), count: z.int(), first: z.int() }),
  z.object({ code: z.literal('unopened'), detail: z.string(), name: z.string().optional() }),
  z.object({ code: z.literal('http-status'), status: z.int() }),
  z.object({ code: z.literal('rules-broken'), detail: z.string() }),
  z.object({
    code: z.enum([
      'too-deep',
      'too-many-attributes',
      'undecodable',
      'tiers-off',
      'still-loading',
      'changes-unscreened',
      'pdf-inside',
      'not-utf8',
      'not-text',
      'not-given',
      'damaged',
      'encrypted',
    ]),
  }),
]);
export type Gap = z.infer<typeof gapSchema>;

/** Why a tab has no verdict. */
export type Refusal =
  | 'paused'
  | 'closed'
  | 'not-loaded'
  | 'file-access'
  | 'forbidden'
  | 'no-answer'
  | 'picture'
  | 'canvas'
  | (typeof PDF_REFUSALS)[number];

export const PDF_REFUSALS = ['pdf-posted', 'pdf-gone', 'pdf-damaged', 'pdf-too-large'] as const;
