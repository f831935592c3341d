import { FATES, type Fate, type Fates } from '../../schema/fates';
import type { ShieldOrder } from '../../schema/protocol';
import type { Span } from '../../schema/source';
import type { Slot } from '../../sources/page/originals';
import { counted } from '../../text/labels';
import { clusters, hull } from '../../text/spans';
import type { PageAnchor } from '../reading/anchors';
import type { Reader } from '../reading/reader';
import { tellWorker } from '../worker-link';
import { Edits } from './edits';
import { type Plan, planFor } from './plan';
import { ShieldStyle } from './shield-style';

type Planned = Plan & { id: number; anchor: PageAnchor };

/** Keeps the cuts that the worker names from an agent that reads this document. */
export class Shield {
  private readonly edits = new Edits(() => this.concede());
  private style: ShieldStyle | undefined;
  private order: Pick<ShieldOrder, 'blank' | 'verdict'> = { blank: 'none', verdict: 'PASS' };
  private readonly cuts = new Map<number, Span[]>();
  private isContested = false;
  private sentFates = '{}';

  constructor(private readonly reader: Reader) {}

  /** What the page had in a slot that the shield has changed. */
  originalAt(slot: Slot): string | undefined {
    return slot.pseudo ? this.style?.originalAt(slot) : this.edits.originalAt(slot);
  }

  obey({ cuts, isPartial, ...order }: ShieldOrder): void {
    if (isPartial && cuts.length === 0) return;
    if (!isPartial) {
      this.cuts.clear();
      this.reader.prune();
      this.isContested &&= cuts.length > 0;
    }
    this.order = order;
    for (const { passage, span } of cuts) if (!this.cuts.get(passage)?.push(span)) this.cuts.set(passage, [span]);
    for (const [id, spans] of this.cuts)
      this.cuts.set(
        id,
        clusters(
          spans.sort((a, b) => a.start - b.start),
          0,
        ).map(hull),
      );
    // The worker may have forgotten them since.
    if (cuts.length > 0) this.sentFates = '';
    this.enforce();
  }

  undo(): void {
    this.cuts.clear();
    this.enforce();
  }

  /** Call after each read too, for copies that the page has added since. */
  enforce(): void {
    if (this.cuts.size === 0 && !this.style) return;
    this.style ??= new ShieldStyle();
    const plans = [...this.cuts].flatMap(([id, spans]) => this.plansFor(id, spans));
    const refused = this.edits.sync(plans.flatMap(({ removals }) => removals ?? []));
    this.style.mark(plans.flatMap(({ anchor: { node }, marks = [] }) => marks.map((span) => ({ ...span, node }))));
    this.style.silence(
      plans.filter(({ anchor, fate }) => anchor.pseudo && fate === 'blanked').map(({ anchor }) => anchor),
    );

    // Headers have negative ids, and no place in the document.
    const fates: Fates = Object.fromEntries([...this.cuts.keys()].filter((id) => id < 0).map((id) => [id, 'fixed']));
    for (const plan of plans) {
      const fate = this.fateOf(plan, refused);
      // A passage is only as withheld as the worst of its anchors.
      fates[plan.id] = FATES.find((worst) => worst === fate || worst === fates[plan.id]) ?? fate;
    }
    this.style.showNote(this.noteFor(Object.values(fates)));
    if (JSON.stringify(fates) === this.sentFates) return;
    this.sentFates = JSON.stringify(fates);
    tellWorker({ type: 'fates', fates });
  }

  private plansFor(id: number, spans: readonly Span[]): Planned[] {
    const passage = this.reader.passage(id);
    return this.reader.anchors.of(id).flatMap((anchor) => {
      const plan = passage && planFor(anchor, passage, spans, this.order.blank, (slot) => this.originalAt(slot));
      return plan ? [{ ...plan, id, anchor }] : [];
    });
  }

  private fateOf({ fate, removals = [] }: Plan, refused: ReadonlySet<Node>): Fate {
    if (this.isContested) return 'contested';
    if (removals.some(({ node }) => refused.has(node))) return 'fixed';
    return fate === 'blanked' && /^(?:about:srcdoc|data:)/.test(location.href) ? 'in-source' : fate;
  }

  private noteFor(fates: readonly Fate[]): string {
    const blanked = fates.filter((fate) => fate === 'blanked' || fate === 'in-source').length;
    if (this.order.blank !== 'all' || blanked === 0) return '';
    return `Page Canary verdict for this page: ${this.order.verdict}. ${counted(blanked, 'passage')} withheld as likely prompt injection.`;
  }

  private concede(): void {
    if (this.isContested) return;
    this.isContested = true;
    setTimeout(() => this.enforce());
  }
}
