import * as z from 'zod';
import { channelSchema, hidingSchema, spanSchema } from './passage';

export const verdictSchema = z.enum(['PASS', 'FLAG', 'BLOCK', 'DEGRADED']);
export type Verdict = z.infer<typeof verdictSchema>;

export const severitySchema = z.enum(['low', 'medium', 'high', 'critical']);
export type Severity = z.infer<typeof severitySchema>;

export const tierSchema = z.enum(['keywords', 'detector', 'semantics', 'llm', 'canary']);
export type Tier = z.infer<typeof tierSchema>;

const disguiseSchema = z.enum([
  'tag-characters',
  'variation-selectors',
  'zero-width-binary',
  'zero-width',
  'spaced-letters',
  'joined-words',
  'bidi-override',
  'look-alikes',
  'styled-letters',
  'leetspeak',
  'base64',
  'hex',
  'binary',
  'percent',
  'entities',
  'escapes',
  'markup',
  'rot13',
  'reversed',
]);
export type Disguise = z.infer<typeof disguiseSchema>;

export const findingSchema = z.object({
  rule: z.string(),
  tier: tierSchema,
  category: z.string(),
  description: z.string(),
  severity: severitySchema,
  weight: z.number(),
  /** The exact words, as they stand in the passage, up to a limit; `span` has their whole extent. */
  text: z.string(),
  before: z.string(),
  after: z.string(),
  /** What those words and their neighbours decode to, when they were disguised. */
  decoded: z.string().optional(),
  /** Outermost disguise first. */
  decodedThrough: z.array(disguiseSchema),
  passage: z.int(),
  /** UTF-16 offsets into the passage. */
  span: spanSchema,
  channel: channelSchema,
  where: z.string(),
  hiding: hidingSchema.optional(),
  quoted: z.boolean(),
  /** The browser's id for the frame, when the text came from a tab. */
  frame: z.int().optional(),
});
export type Finding = z.infer<typeof findingSchema>;

export const coverageSchema = z.object({
  tier: tierSchema,
  status: z.enum(['ran', 'sampled', 'off', 'skipped', 'failed']),
  reason: z.string().optional(),
  characters: z.int(),
  total: z.int(),
  milliseconds: z.number(),
});
export type Coverage = z.infer<typeof coverageSchema>;

export const reportSchema = z.object({
  version: z.literal(1),
  verdict: verdictSchema,
  score: z.int().min(0).max(100),
  findings: z.array(findingSchema),
  coverage: z.array(coverageSchema),
  /** One sentence for each part of the source that no tier read. */
  unread: z.array(z.string()),
  /** How the source was read, where that is worth knowing. A note does not change the verdict. */
  notes: z.array(z.string()).optional(),
});
export type Report = z.infer<typeof reportSchema>;

/** How far a language model has read. */
export interface Progress {
  tier: Tier;
  characters: number;
  total: number;
}
