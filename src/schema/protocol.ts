import * as z from 'zod';
import { CUT_STATUSES } from './cut-status';
import { PDF_REFUSALS } from './gaps';
import type { HistoryEntry } from './history';
import type { Finding, Report, Verdict } from './report';
import { type RuleFile, ruleFileSchema, type ScoringSettings } from './settings';
import { type Cut, passageSchema, sourceSchema } from './source';
import type {
  Answer,
  CanaryState,
  ContextCheckView,
  HiddenProse,
  JobState,
  OptionsView,
  Protection,
  RuleFault,
  TabStatus,
} from './views';

// Every message, with its reply. The worker checks all that it is sent, replies included; it is trusted itself.

/** A message that `Replies` does not list has no reply. */
export type ReplyTo<Replies, Type> = Type extends keyof Replies ? Replies[Type] : unknown;

/** One function for each message of a kind. */
export type Handlers<Message extends { type: string }, Replies, Context = void> = {
  [M in Message as M['type']]: (message: M, context: Context) => Awaitable<ReplyTo<Replies, M['type']>>;
};
type Awaitable<T> = T | Promise<T>;

/** How a reply crosses from the worker: an error cannot be thrown across. */
export type Envelope<T> = { value: T; error?: undefined } | { error: string };

/** What one document has read of itself. */
const batchSchema = sourceSchema.extend({
  /** `changes` holds only what is new. `route` is whole too, and says that the page has become another. */
  extent: z.enum(['whole', 'route', 'changes']),
  childFrames: z.int().nonnegative(),
  /** Nothing in it can be shielded, as in the PDF viewer. */
  isFixed: z.boolean().optional(),
  /** Why the document has no text to screen. */
  opaque: z.enum([...PDF_REFUSALS, 'picture', 'canvas', 'frames']).optional(),
});
export type Batch = z.infer<typeof batchSchema>;

export interface BatchReply {
  /** `whole` asks for the whole page, so that an alarm in the changes is screened in context. `nothing` is for a paused site. */
  next: 'changes' | 'whole' | 'nothing';
  command: ShieldCommand;
  /** The passages that have findings. */
  alarmed: number[];
  /** Absent unless this is an agent's browser, and the page is shielded. */
  prescreener?: PrescreenerConfig;
}

/** What the PDF viewer's document needs to read its file. */
export interface PdfJob {
  /** `cached` is for a request that we did not see, and so cannot tell is safe to repeat. */
  refetch: 'safe' | 'cached' | 'never';
  /** PDFium, in Base64. As a resource that pages may fetch, it would tell them that we are installed. */
  code: string;
  /** A local file, in Base64: only the worker may open it. Empty if it is too large for a message. */
  file?: string;
}

/** What a document needs to suspect text by itself. */
export type PrescreenerConfig = Pick<ClipboardConfig, 'settings' | 'rules'>;

/** A selection or a page, read at the person's request. */
const excerptSchema = sourceSchema.extend({
  markdown: z.string(),
  frames: z.int(),
  editedFields: z.int(),
  /** The passages in a selection whose words the shield has taken. */
  withheld: z.int().optional(),
  focused: z.boolean(),
});
export type Excerpt = z.infer<typeof excerptSchema>;

const fingerprints = z.array(z.string());
/** A passage with cuts, holding only the words that were cut. */
const withheldSchema = passageSchema.extend({ fingerprints });
export type Withheld = z.infer<typeof withheldSchema>;

const cutStatusesSchema = z.record(z.string(), z.enum(CUT_STATUSES));

const releaseSchema = z.enum(['cleaned', 'anyway']);
export type Release = z.infer<typeof releaseSchema>;
const scopeSchema = z.enum(['selection', 'page']);
export type Scope = z.infer<typeof scopeSchema>;

export const fromContentSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('batch'), batch: batchSchema }),
  /** So much has changed that the last verdict must not stand while it is read. */
  z.object({ type: z.literal('changing') }),
  z.object({ type: z.literal('failed') }),
  z.object({ type: z.literal('load'), part: z.enum(['markdown', 'pdf', 'reader']) }),
  z.object({ type: z.literal('pdf') }),
  z.object({ type: z.literal('standBy') }),
  z.object({ type: z.literal('cutStatuses'), cutStatuses: cutStatusesSchema }),
  z.object({ type: z.literal('release'), how: releaseSchema }),
  z.object({ type: z.literal('copied'), text: z.string(), wasCancelled: z.boolean(), copy: z.int() }),
  z.object({
    type: z.literal('pasted'),
    passages: z.array(passageSchema),
    /** It arrived in a frame too small for a notice. */
    lacksRoom: z.boolean(),
    wasHeld: z.boolean(),
  }),
  /** The page's own check kept a text from an agent. */
  z.object({ type: z.literal('suppressed'), channel: z.enum(['dialog', 'console', 'tool']), text: z.string() }),
  z.object({ type: z.literal('clean'), text: z.string() }),
  z.object({ type: z.literal('job') }),
  z.object({ type: z.literal('stop') }),
]);
export type FromContent = z.infer<typeof fromContentSchema>;

export interface CleanedText {
  text: string;
  /** What it lost. */
  words: string[];
}

export interface FromContentReplies {
  batch: BatchReply;
  /** Nothing on a paused site. */
  pdf: PdfJob | undefined;
  pasted: Report;
  clean: CleanedText;
  job: JobState | undefined;
}

const tabId = z.int();
const changesSchema = z.record(z.string(), z.unknown());
const flag = z.boolean().optional();
const jobKind = z.enum(['page', 'excerpt', 'text', 'file', 'set-up']);
export type JobKind = z.infer<typeof jobKind>;

export const fromUiSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('status'), tabId }),
  z.object({ type: z.literal('rescreen'), tabId }),
  z.object({ type: z.literal('hiddenText'), tabId }),
  z.object({ type: z.literal('withheld'), tabId }),
  z.object({
    type: z.literal('reveal'),
    tabId,
    frame: z.int(),
    passage: z.int(),
    title: z.string(),
    words: z.string(),
  }),
  z.object({ type: z.literal('image'), tabId, frame: z.int(), passage: z.int() }),
  z.object({ type: z.literal('screenFile'), tabId, source: sourceSchema }),
  z.object({ type: z.literal('copy'), tabId, scope: scopeSchema.or(z.literal('either')), checksContext: flag }),
  z.object({ type: z.literal('release'), tabId, how: releaseSchema }),
  z.object({ type: z.literal('screenText'), tabId: tabId.default(-1), text: z.string() }),
  z.object({ type: z.literal('job'), tabId, kind: jobKind }),
  z.object({ type: z.literal('stop'), tabId, kind: jobKind }),

  z.object({ type: z.literal('liftGate'), tabId }),
  z.object({ type: z.literal('shield'), tabId, on: z.boolean() }),
  z.object({
    type: z.literal('dismiss'),
    tabId: tabId.optional(),
    words: z.string(),
    fingerprints,
    site: z.string().optional(),
  }),
  z.object({ type: z.literal('setSiteMode'), tabId, as: z.enum(['usual', 'trusted', 'paused']) }),
  z.object({ type: z.literal('contextCheck') }),
  z.object({ type: z.literal('stepContextCheck'), step: z.enum(['marked', 'clean', 'split', 'next', 'end']) }),
  z.object({ type: z.literal('checkReply'), reply: z.string() }),

  z.object({ type: z.literal('canaryState') }),
  z.object({ type: z.literal('pull') }),
  z.object({ type: z.literal('selfTest') }),

  z.object({ type: z.literal('options') }),
  z.object({ type: z.literal('resetSettings'), keys: z.array(z.string()) }),
  z.object({ type: z.literal('remoteHosts'), changes: z.record(z.string(), z.unknown()) }),
  z.object({ type: z.literal('changeSettings'), changes: changesSchema, was: changesSchema.optional() }),
  z.object({ type: z.literal('saveKey'), key: z.string().trim() }),
  z.object({
    type: z.literal('saveRules'),
    files: z.array(ruleFileSchema),
    replaces: z.array(ruleFileSchema).default([]),
  }),
  z.object({ type: z.literal('tryRules'), files: z.array(ruleFileSchema), text: z.string() }),
  z.object({ type: z.literal('export') }),
  z.object({ type: z.literal('import'), name: z.string(), text: z.string(), merge: flag }),
  z.object({ type: z.literal('history') }),
  z.object({ type: z.literal('clearHistory') }),
]);
export type FromUi = z.infer<typeof fromUiSchema>;

/** What the worker answers to each message from our own pages. */
export interface UiReplies {
  status: { status: TabStatus; site: string; answer?: Answer; protection?: Protection };
  hiddenText: { items: HiddenProse[]; total: number; missing: string[] };
  withheld: (Withheld & { frame: number })[];
  reveal: boolean;
  image: string | undefined;
  screenFile: { report: Report; cuts: Cut[] };
  screenText: { report: Report; ownCopy: boolean };
  job: JobState | undefined;
  contextCheck: ContextCheckView | undefined;
  canaryState: CanaryState;
  remoteHosts: string[];
  options: OptionsView;
  tryRules: { fault?: RuleFault; warnings: RuleFault[]; rules: number; report?: Report; matches?: Finding[] };
  export: string;
  history: HistoryEntry[];
}

/** Shown in the page, where an agent can read it: facts in our words, never the page's. */
export interface Notice {
  verdict?: Verdict;
  title: string;
  lines: string[];
  /** The exception: words that were cut from a copy or a paste, which only a person is shown. */
  removed?: string[];
  bySelection?: boolean;
  offersRelease?: boolean;
  /** It reports the page's verdict, and is retracted with it. */
  isAboutPage?: boolean;
  /** The work goes on: the notice follows its progress and can stop it. */
  isPending?: boolean;
}

/** What to keep from an agent. */
export interface ShieldCommand {
  cuts: Cut[];
  /** `none` only marks; `unseen` blanks what a person could not see; `all` blanks the rest too, and leaves a note. */
  blank: 'none' | 'unseen' | 'all';
  verdict: Verdict;
  /** It adds to the commands before it, and does not replace them. */
  isPartial: boolean;
}

/** What a document needs to screen pastes and copies by itself. */
export interface ClipboardConfig {
  pastes: boolean;
  copies: boolean;
  /** False for warn-and-continue. */
  blocks: boolean;
  settings: ScoringSettings;
  rules: readonly RuleFile[];
  /** Hashes of copies that already carry our warning. */
  ownCopies: string[];
}

export type ToContent =
  | { type: 'ping' }
  | { type: 'report' }
  | { type: 'reread' }
  | { type: 'standBy' }
  | { type: 'passages' }
  | { type: 'withheld' }
  | { type: 'clipboardUse'; copy?: number }
  | { type: 'image'; passage: number }
  | { type: 'excerpt'; scope: Scope }
  | { type: 'notice'; notice: Notice; atFrame?: number }
  | { type: 'retractNotice' }
  | { type: 'reveal'; at: { passage: number } | { frame: number }; title: string; words: string }
  | { type: 'shield'; command: ShieldCommand }
  | { type: 'clipboard'; config: ClipboardConfig | undefined };

const clipboardUseSchema = z.enum(['unused', 'unknown', 'replaced']);
export type ClipboardUse = z.infer<typeof clipboardUseSchema>;

const isThere = z.literal(true);
export const toContentReplySchemas = {
  ping: isThere,
  report: isThere,
  passages: z.array(passageSchema),
  withheld: z.array(withheldSchema),
  excerpt: excerptSchema.optional(),
  clipboardUse: clipboardUseSchema,
  /** A picture of a passage's place in a PDF. */
  image: z.string().startsWith('data:image/png;').optional(),
  /** False where the document cannot show it. A frame with no room gives its index among the top document's frames. */
  notice: z.union([z.boolean(), z.int()]),
  /** False when it is no longer there, and an index as for a notice. */
  reveal: z.union([z.boolean(), z.int()]),
  /** False when the document has yet to load the rules. */
  clipboard: z.boolean(),
};
type ReplySchemas = typeof toContentReplySchemas;
export type ToContentReplies = { [Type in keyof ReplySchemas]: z.infer<ReplySchemas[Type]> };

export const toOffscreenSchema = z.object({ type: z.literal('writeClipboard'), text: z.string() });
