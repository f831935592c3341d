import * as z from 'zod';
import { SEVERITIES, TIERS } from './alarm';
import { gapSchema } from './gaps';
import { channelSchema, cutSchema, hidingSchema, originSchema, spanSchema } from './source';

export const verdictSchema = z.enum(['PASS', 'FLAG', 'BLOCK', 'DEGRADED']);
export type Verdict = z.infer<typeof verdictSchema>;

const severitySchema = z.enum(SEVERITIES);
export type Severity = z.infer<typeof severitySchema>;

const tierSchema = z.enum(TIERS);
export type Tier = z.infer<typeof tierSchema>;

export const profileSchema = z.enum(['browsing', 'requested', 'agent']);
export type Profile = z.infer<typeof profileSchema>;

const disguiseSchema = z.enum([
  'tag-characters',
  'variation-selectors',
  'zero-width-binary',
  'zero-width',
  'spaced-letters',
  'joined-words',
  'cells',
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
  /** The rest of the words, where they run on into other passages. */
  continues: z.array(cutSchema).optional(),
  /** Where the words start in the text, HTML or JSON that was given, from 1. Columns count UTF-16 units. */
  line: z.int().optional(),
  column: z.int().optional(),
  /** The JSON value that holds them, such as `$.reviews[2].body`. */
  path: z.string().optional(),
  /** In a document: the nearest heading, and the last words that a person sees before these. */
  heading: z.string().optional(),
  precededBy: z.string().optional(),
  /** In a PDF, from 1. */
  page: z.int().optional(),
  channel: channelSchema,
  where: z.string(),
  hiding: hidingSchema.optional(),
  quoted: z.boolean(),
  /** One for each of its sentences. They outlast a move, and a change of numbers or dates. */
  fingerprints: z.array(z.string()),
  /** The browser's id for the frame, when the text came from a tab. */
  frame: z.int().optional(),
});
export type Finding = z.infer<typeof findingSchema>;

export const coverageSchema = z.object({
  tier: tierSchema,
  status: z.enum(['ran', 'sampled', 'off', 'skipped', 'failed']),
  /** Why it did not simply run. `reason` says it in a sentence. */
  cause: z
    .enum([
      'switched-off',
      'no-model',
      'undecided',
      'not-needed',
      'blocked',
      'deferred',
      'remote-on-request',
      'allowance',
      'min-severity',
      'time-limit',
      'stopped',
      'fault',
    ])
    .optional(),
  reason: z.string().optional(),
  /** The text left this machine. */
  isRemote: z.boolean().optional(),
  characters: z.int(),
  total: z.int(),
  milliseconds: z.number(),
});
export type Coverage = z.infer<typeof coverageSchema>;

export const reportSchema = z.object({
  version: z.literal(1),
  verdict: verdictSchema,
  score: z.int().min(0).max(100),
  /** Who was waiting, which set how much was read. */
  profile: profileSchema,
  origin: originSchema,
  findings: z.array(findingSchema),
  /** The prose that an agent reads and a person does not see, whether or not it alarmed. */
  concealed: z.object({ passages: z.int(), characters: z.int() }),
  coverage: z.array(coverageSchema),
  /** The parts of the source that no tier read, and one sentence for each. */
  gaps: z.array(gapSchema),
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
