import type { CutStatuses } from './cut-status';
import type { Refusal } from './gaps';
import type { Disguise, Report } from './report';
import type { RuleFile, Settings } from './settings';
import type { Passage } from './source';

/** The result of the last selection or copy that the person asked for in a tab. */
export interface Answer {
  title: string;
  lines: string[];
  report?: Report;
  /** The words that were cut from it. */
  removed?: string[];
  /** A blocked copy is waiting for the person's choice. */
  held?: boolean;
  closesGate?: boolean;
  isPending?: boolean;
}

export type TabStatus =
  | { kind: 'screening' }
  | { kind: 'unscreened'; refusal: Refusal }
  | { kind: 'screened'; report: Report; canaryPending: boolean };

/** What is being done about a tab's verdict. */
export interface Protection {
  siteMode: 'usual' | 'trusted' | 'paused';
  isAgentSite: boolean;
  /** Whether an alarm here leads to more than a badge. */
  isProtected: boolean;
  /** How many findings the operator has dismissed on this site. */
  dismissed: number;
  gatedUntil?: number;
  isShieldLifted: boolean;
  /** An alarm is in a PDF, where nothing can be withheld. */
  isFixed: boolean;
  /** By frame, then by passage. */
  cutStatuses: Record<number, CutStatuses>;
}

export interface HiddenProse extends Pick<Passage, 'id' | 'text' | 'channel' | 'where' | 'page' | 'hiding'> {
  frame: number;
  decodedThrough: Disguise[];
  isFinding: boolean;
}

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
  /** The last self-test, while it still holds. */
  steps?: SelfTestStep[];
}

export interface SelfTestStep {
  name: string;
  outcome: 'passed' | 'weak' | 'failed';
  detail: string;
}

export interface ContextCheckView {
  /** The page that the text was copied from. */
  source: string;
  tabId?: number;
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
  ruleWarnings: RuleFault[];
  builtInRules: { name: string; description: string; category: string }[];
  hasKey: boolean;
  /** The hosts that text would be sent to. */
  remoteHosts: string[];
}
