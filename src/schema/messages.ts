import * as z from 'zod';
import { passageSchema, type Span, spanSchema } from './passage';
import { findingSchema, type Verdict } from './report';
import { type RuleFile, ruleFileSchema, type ScoringSettings } from './settings';

/** What one document has read of itself. */
const batchSchema = z.object({
  passages: z.array(passageSchema),
  /** `changes` holds only what is new. `route` is whole too, and says that the page has become another. */
  extent: z.enum(['whole', 'route', 'changes']),
  unread: z.array(z.string()),
  childFrames: z.int().nonnegative(),
  /** Why the document has no text to screen. */
  opaque: z.enum(['pdf', 'picture', 'canvas', 'frames']).optional(),
});
export type Batch = z.infer<typeof batchSchema>;

/** `alarm`, after a batch of changes, asks for the whole page to judge it by. */
export type BatchReply = 'quiet' | 'alarm' | 'paused';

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

/** What the shield did with a passage. Only `blanked` keeps it from an agent. */
const fateSchema = z.enum(['blanked', 'marked', 'editable', 'fixed', 'in-source', 'contested']);
export type Fate = z.infer<typeof fateSchema>;
const fatesSchema = z.record(z.string(), fateSchema);
export type Fates = z.infer<typeof fatesSchema>;

const releaseSchema = z.enum(['cleaned', 'anyway']);
export type Release = z.infer<typeof releaseSchema>;
const scopeSchema = z.enum(['selection', 'page']);
export type Scope = z.infer<typeof scopeSchema>;

export const fromContentSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('batch'), batch: batchSchema }),
  z.object({ type: z.literal('firstLook'), places: z.array(z.array(passageSchema)) }),
  z.object({ type: z.literal('unread') }),
  z.object({ type: z.literal('standBy') }),
  z.object({ type: z.literal('fates'), fates: fatesSchema }),
  z.object({ type: z.literal('release'), how: releaseSchema }),
  z.object({ type: z.literal('copied'), text: z.string(), wasCancelled: z.boolean() }),
  z.object({
    type: z.literal('pasted'),
    passages: z.array(passageSchema),
    /** `cramped` is an arrival in a frame too small for a notice, and `cleaning` a second look at a held paste. */
    occasion: z.enum(['arrival', 'cramped', 'cleaning']),
  }),
  z.object({ type: z.literal('job') }),
  z.object({ type: z.literal('stop') }),
]);
export type FromContent = z.infer<typeof fromContentSchema>;

const tabId = z.int();
const jobKind = z.enum(['page', 'excerpt', 'text', 'set-up']);

export const fromUiSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('status'), tabId }),
  z.object({ type: z.literal('rescreen'), tabId }),
  z.object({ type: z.literal('hiddenText'), tabId }),
  z.object({ type: z.literal('reveal'), tabId, frame: z.int(), passage: z.int(), span: spanSchema }),
  z.object({ type: z.literal('copy'), tabId, scope: scopeSchema }),
  z.object({ type: z.literal('release'), tabId, how: releaseSchema }),
  z.object({ type: z.literal('screenText'), tabId: tabId.default(-1), text: z.string() }),
  z.object({ type: z.literal('job'), tabId, kind: jobKind }),
  z.object({ type: z.literal('stop'), tabId, kind: jobKind }),

  z.object({ type: z.literal('liftGate'), tabId }),
  z.object({ type: z.literal('shield'), tabId, on: z.boolean() }),
  z.object({ type: z.literal('dismiss'), tabId, findings: z.array(findingSchema) }),
  z.object({ type: z.literal('treatSite'), tabId, as: z.enum(['usual', 'trusted', 'paused']) }),
  z.object({ type: z.literal('contextCheck') }),
  z.object({ type: z.literal('startContextCheck'), tabId }),
  z.object({ type: z.literal('stepContextCheck'), step: z.enum(['marked', 'clean', 'split', 'next', 'end']) }),
  z.object({ type: z.literal('checkReply'), reply: z.string() }),

  z.object({ type: z.literal('canaryState') }),
  z.object({ type: z.literal('pull') }),
  z.object({ type: z.literal('selfTest') }),

  z.object({ type: z.literal('options') }),
  z.object({ type: z.literal('changeSettings'), changes: z.record(z.string(), z.unknown()) }),
  z.object({ type: z.literal('saveKey'), key: z.string().trim() }),
  z.object({ type: z.literal('saveRules'), files: z.array(ruleFileSchema) }),
  z.object({ type: z.literal('tryRules'), files: z.array(ruleFileSchema), text: z.string() }),
  z.object({ type: z.literal('export') }),
  z.object({ type: z.literal('import'), name: z.string(), text: z.string() }),
  z.object({ type: z.literal('history') }),
  z.object({ type: z.literal('clearHistory') }),
]);
export type FromUi = z.infer<typeof fromUiSchema>;

/** Shown in the page, where an agent can read it: facts in our words, never the page's. */
export interface Notice {
  verdict?: Verdict;
  title: string;
  lines: string[];
  bySelection?: boolean;
  offersRelease?: boolean;
  /** The work goes on: the notice follows its progress and can stop it. */
  isPending?: boolean;
}

/** Which passages to keep from an agent. */
export interface ShieldOrder {
  passages: number[];
  /** `none` only marks; `unseen` blanks what a person could not see; `all` blanks the rest too, and leaves a note. */
  blank: 'none' | 'unseen' | 'all';
  verdict: Verdict;
  /** More passages may follow, so those that this order leaves out stay as they are. */
  isPartial: boolean;
}

/** What a document needs to screen pastes and copies by itself. */
export interface GuardOrder {
  pastes: boolean;
  copies: boolean;
  /** False for warn-and-continue. */
  holds: boolean;
  settings: ScoringSettings;
  rules: RuleFile[];
  /** Hashes of copies that already carry our warning. */
  ownCopies: string[];
}

export type ToContent =
  | { type: 'report' }
  | { type: 'reread' }
  | { type: 'standBy' }
  | { type: 'passages' }
  | { type: 'excerpt'; scope: Scope }
  | { type: 'notice'; notice: Notice }
  | { type: 'reveal'; passage: number; span: Span }
  | { type: 'shield'; order: ShieldOrder }
  | { type: 'guard'; order: GuardOrder | undefined };

export const toOffscreenSchema = z.object({ type: z.literal('writeClipboard'), text: z.string() });
