import { isAlarm } from '../../schema/alarm';
import { FATES, type Fate, type Fates } from '../../schema/fates';
import type { ShieldOrder } from '../../schema/protocol';
import type { Cut, Passage, Span } from '../../schema/source';
import type { Slot } from '../../sources/page/originals';
import { byPassage } from '../../sources/written';
import { merged, sliceOf } from '../../text/spans';
import type { PageAnchor } from '../reading/anchors';
import type { Reader } from '../reading/reader';
import { tellWorker } from '../worker-link';
import { Edits } from './edits';
import { noteFor } from './note';
import { type Plan, planFor, type Removal } from './plan';
import { ShieldStyle } from './shield-style';

type Planned = Plan & { id: number; anchor: PageAnchor };

/** Keeps the cuts that the worker names from an agent that reads this document. */
export class Shield {
  private readonly edits = new Edits(() => this.concede());
  private style: ShieldStyle | undefined;
  private order: Pick<ShieldOrder, 'blank' | 'verdict'> = { blank: 'none', verdict: 'PASS' };
  private cuts: Cut[] = [];
  private readonly veils = new Set<Cut>();
  private isContested = false;
  private sentFates = '{}';

  constructor(private readonly reader: Reader) {}

  /** What the page had in a slot that the shield has changed. */
  originalAt(slot: Slot): string | undefined {
    return slot.pseudo ? this.style?.originalAt(slot) : this.edits.originalAt(slot);
  }

  get hasVeils(): boolean {
    return this.veils.size > 0;
  }

  /** `judged` are the veils over the text that the order answers for. */
  obey({ cuts, isPartial, ...order }: ShieldOrder, judged: readonly Cut[] = []): void {
    if (!isPartial) {
      this.cuts = [];
      this.reader.prune();
      this.isContested &&= cuts.length > 0;
    }
    if (!isPartial || this.cuts.length === 0 || (cuts.length > 0 && isAlarm(order.verdict))) this.order = order;
    this.cuts = this.cuts.concat(cuts);
    // The worker may have forgotten them since.
    if (cuts.length > 0) this.sentFates = '';
    if (!isPartial || cuts.length + judged.length > 0) this.lift(judged);
  }

  /** Withholds text until it has been judged. */
  veil(cuts: readonly Cut[]): void {
    for (const cut of cuts) this.veils.add(cut);
    if (cuts.length > 0) this.enforce();
  }

  veilsNow(): Cut[] {
    return [...this.veils];
  }

  lift(veils: readonly Cut[]): void {
    for (const veil of veils) this.veils.delete(veil);
    this.enforce();
  }

  undo(): void {
    this.cuts = [];
    this.lift(this.veilsNow());
  }

  /** Runs a read that must see the page's own styles. */
  whileShown<T>(read: () => T): T {
    return this.style ? this.style.whileShown(read) : read();
  }

  withheld(): Passage[] {
    return [...spansOf(this.cuts)].flatMap(([id, spans]) => {
      const passage = this.reader.find(id) && this.reader.passage(id);
      return passage ? [{ ...passage, text: spans.map((span) => sliceOf(passage.text, span)).join(' … ') }] : [];
    });
  }

  /** Call after each read too, for copies that the page has added since. */
  enforce(): void {
    if (this.cuts.length + this.veils.size === 0 && !this.style) return;
    this.style ??= new ShieldStyle();
    const plans = this.plansFor(this.cuts, this.order.blank);
    const veiled = this.plansFor(this.veilsNow(), 'all');
    const all = [...plans, ...veiled];
    // Before the edits, which may blank the style sheet or attribute that the content is generated from.
    this.style.silence(
      all.filter(({ anchor, fate }) => anchor.pseudo && fate === 'blanked').map(({ anchor }) => anchor),
    );
    const refused = this.edits.sync([
      ...removalsOf(plans),
      ...removalsOf(veiled).map((removal) => ({ ...removal, isVeil: true })),
    ]);
    this.style.mark(plans.flatMap(({ anchor: { node }, marks = [] }) => marks.map((span) => ({ ...span, node }))));
    this.style.hide(all.flatMap(({ hides }) => hides ?? []));

    // Headers have negative ids, and no place in the document.
    const fates: Fates = Object.fromEntries(
      this.cuts.filter(({ passage }) => passage < 0).map(({ passage }) => [passage, 'fixed']),
    );
    // Text that grows is a new passage each time, and counts once.
    const isLatest = ({ id, anchor }: Planned): boolean =>
      !anchor.run || this.reader.anchors.passageAt(anchor.node) === id;
    for (const plan of plans.some(isLatest) ? plans.filter(isLatest) : plans) {
      const fate = this.fateOf(plan, refused);
      // A passage is only as withheld as the worst of its anchors.
      fates[plan.id] = FATES.find((worst) => worst === fate || worst === fates[plan.id]) ?? fate;
    }
    const told = this.order.blank === 'all' ? Object.values(fates) : [];
    const waiting = new Set(veiled.flatMap(({ id }) => (id in fates ? [] : id)));
    this.style.showNote(noteFor(this.order.verdict, told, waiting.size));
    if (JSON.stringify(fates) === this.sentFates) return;
    this.sentFates = JSON.stringify(fates);
    tellWorker({ type: 'fates', fates });
  }

  private plansFor(cuts: readonly Cut[], blank: ShieldOrder['blank']): Planned[] {
    return [...spansOf(cuts)].flatMap(([id, spans]) => {
      const passage = this.reader.passage(id);
      return this.reader.anchors.of(id).flatMap((anchor) => {
        const plan = passage && planFor(anchor, passage, spans, blank, (slot) => this.originalAt(slot));
        return plan ? [{ ...plan, id, anchor }] : [];
      });
    });
  }

  private fateOf({ fate, removals = [] }: Plan, refused: ReadonlySet<Node>): Fate {
    if (this.isContested) return 'contested';
    if (removals.some(({ node }) => refused.has(node))) return 'fixed';
    return fate === 'blanked' && /^(?:about:srcdoc|data:)/.test(location.href) ? 'in-source' : fate;
  }

  private concede(): void {
    if (this.isContested) return;
    this.isContested = true;
    setTimeout(() => this.enforce());
  }
}

function spansOf(cuts: readonly Cut[]): Map<number, Span[]> {
  return new Map([...byPassage(cuts)].map(([id, spans]) => [id, merged(spans)]));
}

function removalsOf(plans: readonly Plan[]): Removal[] {
  return plans.flatMap(({ removals }) => removals ?? []);
}
