import * as z from 'zod';
import { coverageSchema, verdictSchema } from './report';

export const MAX_HISTORY_ENTRIES = 1000;

/** An agent's browser also keeps its record in a file that starts with this line, where the command line can find it. */
export const RECORD_HEADER = '{"page-canary-record":1}';

/** In a person's browser it holds no page text and no address beyond the host: it is no browsing history. */
export const historyEntrySchema = z.object({
  time: z.iso.datetime(),
  site: z.string(),
  source: z.enum(['page', 'selection', 'copy', 'paste', 'text', 'file']),
  verdict: verdictSchema,
  score: z.int(),
  signals: z.array(z.string()),
  coverage: z.array(coverageSchema.pick({ tier: true, status: true, characters: true, total: true })),
  hash: z.string(),
  /** What was found and where, in our words. The first entries had neither this nor `outcome`. */
  found: z.array(z.string()).optional(),
  outcome: z.enum(['told', 'shielded', 'held', 'copied', 'warned', 'cleaned', 'pasted']).optional(),
  /** Only in an agent's browser. */
  withheld: z.object({ address: z.string(), words: z.string(), fingerprints: z.array(z.string()) }).optional(),
});
export type HistoryEntry = z.infer<typeof historyEntrySchema>;
