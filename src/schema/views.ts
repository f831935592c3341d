import type { HistoryEntry } from './history';
import type { Fates } from './messages';
import type { Passage } from './passage';
import type { Disguise, Report } from './report';
import type { RuleFile, Settings } from './settings';

/** The result of the last selection or copy that the person asked for in a tab. */
export interface Answer {
  title: string;
  lines: string[];
  report?: Report;
  /** A blocked copy is waiting for the person's choice. */
  held?: boolean;
  isPending?: boolean;
}

export type TabStatus =
  | { kind: 'screening' }
  | { kind: 'unscreened'; reason: string }
  | { kind: 'screened'; report: Report; canaryPending: boolean };

/** What is being done about a tab's verdict. */
export interface Protection {
  treatment: 'usual' | 'trusted' | 'paused';
  isAgentSite: boolean;
  gatedUntil?: number;
  isShieldLifted: boolean;
  /** By frame, then by passage. */
  fates: Record<number, Fates>;
}

export interface HiddenProse extends Omit<Passage, 'quotes'> {
  frame: number;
  decodedThrough: Disguise[];
  isFinding: boolean;
}

export type JobKind = 'page' | 'excerpt' | 'text' | 'set-up';

export interface JobState {
  label: string;
  share?: number;
}

export interface CanaryState {
  enabled: boolean;
  model: string;
  models: { name: string; isCloud: boolean }[];
  isRemote?: boolean;
  problem?: { kind: string; message: string };
}

export interface SelfTestStep {
  name: string;
  outcome: 'passed' | 'weak' | 'failed';
  detail: string;
}

export interface ContextCheckView {
  part: number;
  parts: number;
  characters: number;
  /** What the clipboard was last given. */
  copied: 'marked' | 'clean';
  /** Absent until a reply has been checked. */
  lost?: string[];
  offersSplit: boolean;
}

export interface RuleFault {
  file: string;
  line: number;
  column: number;
  message: string;
}

export interface OptionsView {
  settings: Settings;
  /** The keys that a policy sets. */
  managed: string[];
  /** The stored keys whose values are not valid. */
  invalid: string[];
  rules: RuleFile[];
  builtInRules: { name: string; description: string; category: string }[];
  hasKey: boolean;
  /** The hosts that text would be sent to. */
  remoteHosts: string[];
}

/** What the worker answers to each message from our own pages. */
export interface UiReplies {
  status: { status: TabStatus; site: string; answer?: Answer; protection?: Protection };
  rescreen: undefined;
  hiddenText: { items: HiddenProse[]; total: number };
  reveal: boolean;
  copy: undefined;
  release: undefined;
  screenText: { report: Report; ownCopy: boolean };
  job: JobState | undefined;
  stop: undefined;
  liftGate: undefined;
  shield: undefined;
  dismiss: undefined;
  treatSite: undefined;
  contextCheck: ContextCheckView | undefined;
  startContextCheck: undefined;
  stepContextCheck: undefined;
  checkReply: undefined;
  canaryState: CanaryState;
  pull: undefined;
  selfTest: SelfTestStep[];
  options: OptionsView;
  changeSettings: undefined;
  saveKey: undefined;
  saveRules: undefined;
  tryRules: { fault?: RuleFault; rules: number; report?: Report };
  export: string;
  import: undefined;
  history: HistoryEntry[];
  clearHistory: undefined;
}
