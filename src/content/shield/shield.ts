import { isAlarm } from '../../schema/alarm';
import { CUT_STATUSES, type CutStatus, type CutStatuses } from '../../schema/cut-status';
import { MARKER } from '../../schema/marker';
import type { ShieldCommand, Withheld } from '../../schema/protocol';
import type { Cut, Span } from '../../schema/source';
import { isField } from '../../sources/page/dom';
import type { Slot } from '../../sources/page/originals';
import { byPassage } from '../../sources/parsed-input';
import { merged, sliceOf } from '../../text/spans';
import type { PageAnchor } from '../reading/anchors';
import type { Reader } from '../reading/reader';
import { lettersOf } from '../reading/typing';
import { shared } from '../shared';
import { tellWorker } from '../worker-link';
import { Edits } from './edits';
import { showNote } from './note';
import { type Plan, planFor, type Removal } from './plan';
import { ShieldStyle } from './shield-style';

const NEARBY_LETTERS = 12;

type Planned = Plan & { id: number; anchor: PageAnchor };

/** Keeps the cuts that the worker names from an agent that reads this document. */
export class Shield {
  private readonly edits = new Edits(
    () => this.giveUp(),
    (text) => this.withWords(text),
  );
  private style: ShieldStyle | undefined;
  private command: Pick<ShieldCommand, 'blank' | 'verdict'> = { blank: 'none', verdict: 'PASS' };
  private cuts: Cut[] = [];
  private readonly masks = new Set<Cut>();
  private isContested = false;
  private isPending = false;
  private sentStatuses = '{}';

  constructor(private readonly reader: Reader) {}

  /** What the page had in a slot that the shield has changed. */
  originalAt(slot: Slot): string | undefined {
    return slot.pseudo ? this.style?.originalAt(slot) : this.edits.originalAt(slot);
  }

  get hasMasks(): boolean {
    return this.masks.size > 0;
  }

  /** `screened` are the masks over the text that the command answers for. */
  apply({ cuts, isPartial, ...command }: ShieldCommand, screened: readonly Cut[] = []): void {
    if (!isPartial) {
      this.cuts = [];
      this.reader.prune();
      this.isContested &&= cuts.length > 0;
    }
    if (!isPartial || this.cuts.length === 0 || (cuts.length > 0 && isAlarm(command.verdict))) this.command = command;
    this.cuts = this.cuts.concat(cuts);
    // The worker may have forgotten them since.
    if (cuts.length > 0) this.sentStatuses = '';
    const hasNews = !isPartial || this.isPending || command.verdict === 'DEGRADED';
    this.isPending &&= isPartial && isAlarm(command.verdict);
    if (hasNews || cuts.length + screened.length > 0) this.lift(screened);
  }

  /** Withholds text until it has been screened. `isPending` says that the whole page still waits for that. */
  mask(cuts: readonly Cut[], isPending = false): void {
    this.isPending ||= isPending;
    for (const cut of cuts) this.masks.add(cut);
    if (cuts.length > 0 || isPending) this.enforce();
  }

  currentMasks(): Cut[] {
    return [...this.masks];
  }

  lift(masks: readonly Cut[]): void {
    for (const mask of masks) this.masks.delete(mask);
    this.enforce();
  }

  undo(): void {
    this.cuts = [];
    this.lift(this.currentMasks());
  }

  /** A page that opens a field on shielded text copies our marker into it, and would save that. */
  restoreField(field: Element): void {
    if (isField(field) && field.value.includes(MARKER)) field.value = this.withWords(field.value);
  }

  /** How many passages have had words taken out of a range. */
  withheldIn(range: Range): number {
    const isBlanked = ({ node }: PageAnchor): boolean =>
      range.intersectsNode(node) && this.originalAt({ node }) !== undefined;
    return [...spansOf(this.cuts).keys()].filter((id) => this.reader.anchors.of(id).some(isBlanked)).length;
  }

  withheld(): Withheld[] {
    return [...spansOf(this.cuts)].flatMap(([id, spans]) => {
      const passage = this.reader.find(id) && this.reader.passage(id);
      const text = spans.map((span) => sliceOf(passage?.text ?? '', span)).join(' … ');
      const fingerprints = this.cuts.flatMap((cut) => (cut.passage === id && cut.fingerprints) || []);
      return passage ? [{ ...passage, text, fingerprints }] : [];
    });
  }

  /** Call after each read too, for copies that the page has added since. */
  enforce(): void {
    const isForAgent = this.command.blank === 'all' || shared.prescreener?.isEnabled === true;
    const isIncomplete = isForAgent && (this.reader.gaps.length > 0 || this.command.verdict === 'DEGRADED');
    if (this.cuts.length + this.masks.size === 0 && !this.style && !isIncomplete && !this.isPending) return;
    this.style ??= new ShieldStyle();
    const plans = this.plansFor(this.cuts, this.command.blank);
    const masked = this.plansFor(this.currentMasks(), 'all');
    const all = [...plans, ...masked];
    // Before the edits, which may blank the style sheet or attribute that the content is generated from.
    this.style.silence(
      all.filter(({ anchor, status }) => anchor.pseudo && status === 'blanked').map(({ anchor }) => anchor),
    );
    const refused = this.edits.sync([
      ...removalsOf(plans),
      ...removalsOf(masked).map((removal) => ({ ...removal, isMask: true })),
    ]);
    this.style.mark(plans.flatMap(({ anchor: { node }, marks = [] }) => marks.map((span) => ({ ...span, node }))));

    // Headers have negative ids, and no place in the document.
    const cutStatuses: CutStatuses = Object.fromEntries(
      this.cuts.filter(({ passage }) => passage < 0).map(({ passage }) => [passage, 'fixed']),
    );
    // Text that grows is a new passage each time, and counts once.
    const isLatest = ({ id, anchor }: Planned): boolean =>
      !anchor.run || this.reader.anchors.passageAt(anchor.node) === id;
    for (const plan of plans.some(isLatest) ? plans.filter(isLatest) : plans) {
      const status = this.statusOf(plan, refused);
      // A passage is only as withheld as the worst of its anchors.
      cutStatuses[plan.id] = CUT_STATUSES.find((worst) => worst === status || worst === cutStatuses[plan.id]) ?? status;
    }
    const isTold = this.command.blank === 'all';
    const waiting = new Set(masked.flatMap(({ id, status }) => (id in cutStatuses || status !== 'blanked' ? [] : id)));
    showNote({
      verdict: this.command.verdict,
      statuses: isTold ? Object.values(cutStatuses) : [],
      fields: isTold ? plans.flatMap(({ field }) => field ?? []) : [],
      masked: waiting.size,
      isPending: this.isPending,
      isIncomplete,
    });
    if (JSON.stringify(cutStatuses) === this.sentStatuses) return;
    this.sentStatuses = JSON.stringify(cutStatuses);
    tellWorker({ type: 'cutStatuses', cutStatuses });
  }

  /** Each marker is known by the letters around it in its passage, and among equals by nearness to what was just used. */
  private withWords(text: string): string {
    const cuts = [...spansOf([...this.cuts, ...this.masks])].flatMap(([id, spans]) => {
      const whole = this.reader.passage(id)?.text ?? '';
      const distance = distanceBetween(document.activeElement, this.reader.find(id)?.node);
      return spans.map((span, index) => ({
        words: sliceOf(whole, span),
        lead: lettersOf(whole.slice(spans[index - 1]?.end, span.start)).slice(-NEARBY_LETTERS),
        tail: lettersOf(whole.slice(span.end, spans[index + 1]?.start)).slice(0, NEARBY_LETTERS),
        distance,
      }));
    });
    cuts.sort((a, b) => (b.lead + b.tail).length - (a.lead + a.tail).length || a.distance - b.distance);
    return text.replaceAll(MARKER, (_, at: number) => {
      const [before, after] = [lettersOf(text.slice(0, at)), lettersOf(text.slice(at + MARKER.length))];
      const index = cuts.findIndex(({ lead, tail }) => before.endsWith(lead) && after.startsWith(tail));
      return index < 0 ? MARKER : (cuts.splice(index, 1)[0]?.words ?? MARKER);
    });
  }

  private plansFor(cuts: readonly Cut[], blank: ShieldCommand['blank']): Planned[] {
    return [...spansOf(cuts)].flatMap(([id, spans]) => {
      const passage = this.reader.passage(id);
      return this.reader.anchors.of(id).flatMap((anchor) => {
        const plan = passage && planFor(anchor, passage, spans, blank, (slot) => this.originalAt(slot));
        return plan ? [{ ...plan, id, anchor }] : [];
      });
    });
  }

  private statusOf({ status, removals = [] }: Plan, refused: ReadonlySet<Node>): CutStatus {
    if (this.isContested) return 'contested';
    if (removals.some(({ node }) => refused.has(node))) return 'fixed';
    return status === 'blanked' && /^(?:about:srcdoc|data:)/.test(location.href) ? 'in-source' : status;
  }

  private giveUp(): void {
    if (this.isContested) return;
    this.isContested = true;
    setTimeout(() => this.enforce());
  }
}

/** How many steps up from an element reach one that holds the node. */
function distanceBetween(element: Element | null, node: Node | undefined): number {
  return !element || !node || element.contains(node) ? 0 : 1 + distanceBetween(element.parentElement, node);
}

function spansOf(cuts: readonly Cut[]): Map<number, Span[]> {
  return new Map([...byPassage(cuts)].map(([id, spans]) => [id, merged(spans)]));
}

function removalsOf(plans: readonly Plan[]): Removal[] {
  return plans.flatMap(({ removals }) => removals ?? []);
}
