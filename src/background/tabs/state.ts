import type { CutStatuses } from '../../schema/cut-status';
import type { Batch } from '../../schema/protocol';
import type { Report, Verdict } from '../../schema/report';
import type { Settings } from '../../schema/settings';
import type { Cut, Passage } from '../../schema/source';
import type { Answer } from '../../schema/views';

/** What the browser says of one frame. */
export interface LiveFrame {
  documentId: string;
  frameId: number;
  url: string;
  errorOccurred: boolean;
  /** It is known only because it has spoken. */
  isUnlisted?: boolean;
}

export interface DocumentState extends Pick<Batch, 'gaps' | 'childFrames' | 'opaque' | 'isFixed'> {
  report: Report;
}

/** The one screen of a page that included the language models. */
export interface ModelResult {
  report: Report;
  /** By document. */
  cuts: Record<string, Cut[]>;
  /** It was made under earlier settings. Its alarm stands until it has been made again. */
  isOutdated?: boolean;
}

/** Everything known of the page in a tab. It starts afresh whenever the top document changes. */
export interface PageState {
  documentId?: string;
  /** How many times this document has become another page, as a single-page app does. */
  routes: number;
  documents: Record<string, DocumentState>;
  /** The documents whose text is on its way or being screened, and from when their last verdict must not stand. */
  staleAt: Record<string, number>;
  modelResult?: ModelResult;
  /** The operator asked for this screen, so the costly tiers read more. */
  isRequested?: boolean;
  mayLiftGate?: boolean;
  /** The findings that have closed the gate once, and so do not undo the operator's lifting it. */
  gatedFor: string[];
  isShieldLifted?: boolean;
  /** What the shield did, by frame. */
  cutStatuses: Record<number, CutStatuses>;
  /** The verdict last written to the history. */
  logged?: Verdict;
  /** That verdict, and the passage that led to it. A router changes the address before the content, which is then found again. */
  loggedFor?: string;
  /** Since when some frame has been silent. The wait for the others starts once the top frame has reported. */
  waitingSince?: number;
  /** A verdict has been shown, so a late frame does not bring "Screening" back. */
  isSettled?: boolean;
  /** The browser refused to run the content script. */
  isRefused?: boolean;
  hasNotice?: boolean;
  answer?: Answer;
}

export interface TabState {
  frames: LiveFrame[];
  isActive: boolean;
  page: PageState;
  /** The gate belongs to the tab, so that leaving the page does not lift it. */
  gate?: { until: number; address: string };
  /** By frame until the document commits, then by document, for back and forward. */
  arriving: Record<number, ResponseFacts>;
  responses: Record<string, ResponseFacts>;
}

/** The prose in a response's headers and, for a PDF, how it was asked for. */
type ResponseFacts = { requestId: string; passages: Passage[]; pdfMethod?: string };

/** An event that carries a `visit` is dropped once the tab has gone on to another page. */
export type TabEvent =
  | { type: 'listed'; frames: LiveFrame[]; isActive: boolean }
  | {
      type: 'headersArrived';
      frameId: number;
      requestId: string;
      pdfMethod?: string;
      headers: { name: string; value: string }[];
    }
  | { type: 'committed'; frameId: number; documentId: string }
  | { type: 'routed'; documentId: string }
  | { type: 'changing'; documentId: string; isLarge: boolean }
  | { type: 'alarmed' | 'reported' | 'added'; documentId: string; document: DocumentState }
  | { type: 'skipped' | 'failed' | 'refused'; documentId: string }
  | { type: 'modelsDone'; visit: string; modelResult: ModelResult }
  | { type: 'shielded'; documentId: string; frameId: number; cutStatuses: CutStatuses }
  | { type: 'rescreened'; because: 'request' | 'dismissal' | 'settings' }
  | { type: 'shieldSwitched'; isOn: boolean }
  | { type: 'gateLifted' }
  | { type: 'answered'; visit: string; answer?: Answer; closesGate?: boolean };

/** All that the reducer may know besides the state and the event. */
export interface Circumstances {
  now: number;
  settings: Settings;
}

export function newTab(): TabState {
  return { frames: [], isActive: false, page: newPage(), arriving: {}, responses: {} };
}

export function newPage(documentId?: string): PageState {
  return { documentId, routes: 0, documents: {}, staleAt: {}, gatedFor: [], cutStatuses: {} };
}

/** Names the page that a tab shows. */
export function visitOf({ page }: TabState): string {
  return `${page.documentId} ${page.routes}`;
}

export function topOf(frames: readonly LiveFrame[]): LiveFrame | undefined {
  return frames.find(({ frameId }) => frameId === 0);
}

export function addressOf({ frames }: TabState): string | undefined {
  return topOf(frames)?.url;
}

export function hasTopReported({ documentId, documents }: PageState): boolean {
  return documentId !== undefined && documentId in documents;
}
