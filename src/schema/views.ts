import type { Passage } from './passage';
import type { Disguise, Report } from './report';

/** The result of the last selection or copy that the person asked for in a tab. */
export interface Answer {
  title: string;
  lines: string[];
  report?: Report;
  /** A blocked copy is waiting for the person's choice. */
  held?: boolean;
}

export type TabStatus =
  | { kind: 'screening' }
  | { kind: 'unscreened'; reason: string }
  | { kind: 'screened'; report: Report; canaryPending: boolean };

export interface HiddenProse extends Omit<Passage, 'quotes'> {
  frame: number;
  decodedThrough: Disguise[];
  isFinding: boolean;
}

/** What the worker answers to each message from the popup and the first-run page. */
export interface UiReplies {
  status: { status: TabStatus; site: string; answer?: Answer };
  rescreen: undefined;
  hiddenText: { items: HiddenProse[]; total: number };
  reveal: boolean;
  copy: undefined;
  release: undefined;
  screenText: { report: Report; ownCopy: boolean };
  canaryState: { enabled: boolean; model: string; problem?: string };
  useCanary: undefined;
}
