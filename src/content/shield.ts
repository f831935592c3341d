import { type Plan, planFor, type Spot } from '../page/blank';
import type { Fate, Fates, ShieldOrder } from '../schema/messages';
import type { Passage } from '../schema/passage';
import { counted } from '../text/labels';
import { Edits } from './edits';
import { hiddenWith } from './hidden-with';
import { keyOf, type Reader } from './reader';
import { ShieldStyle } from './shield-style';
import { sendToWorker } from './worker-link';

/** A passage is only as withheld as the worst of its spots. */
const WORST_FIRST: readonly Fate[] = ['contested', 'editable', 'fixed', 'marked', 'in-source', 'blanked'];

/** Keeps the passages that the worker names from an agent that reads this document. */
export class Shield {
  private readonly edits = new Edits(() => this.concede());
  private style: ShieldStyle | undefined;
  private order: ShieldOrder | undefined;
  private readonly ordered = new Map<string, Passage>();
  private isContested = false;
  private sentFates = '{}';
  /** The ids of passages that came from outside the DOM, such as headers. */
  private outside: number[] = [];

  constructor(private readonly currentReader: () => Reader) {}

  /** `reader` is the one whose ids the order names. */
  obey(order: ShieldOrder, reader: Reader): void {
    const named = order.passages.flatMap((id) => reader.passages[id] ?? []);
    const wanted = new Map(
      [...named, ...named.flatMap((passage) => hiddenWith(passage, reader))].map((passage) => [
        keyOf(passage),
        passage,
      ]),
    );
    const isNarrower = !order.isPartial && [...this.ordered.keys()].some((key) => !wanted.has(key));
    // Undoing and blanking again happen in one task, so nothing can read the page in between.
    if (isNarrower || (order.passages.length > 0 && order.blank !== this.order?.blank)) this.undo();
    if (order.passages.length > 0 || !order.isPartial) this.order = order;
    this.outside = [...(order.isPartial ? this.outside : []), ...order.passages.filter((id) => id < 0)];
    for (const [key, passage] of wanted) this.ordered.set(key, passage);
    this.sentFates = this.ordered.size + this.outside.length > 0 ? '' : this.sentFates;
    this.enforce();
  }

  /** Call after each read too, for copies that the page has added since. */
  enforce(): void {
    const reader = this.currentReader();
    const fates: Fates = Object.fromEntries(this.outside.map((id) => [id, 'fixed']));
    for (const key of this.ordered.keys()) {
      const passage = reader.known(key);
      if (!passage) continue;
      const outcomes = reader.spotsOf(passage).map((spot) => this.withhold(spot, passage));
      fates[passage.id] = this.isContested
        ? 'contested'
        : (WORST_FIRST.find((fate) => outcomes.includes(fate)) ?? 'blanked');
    }
    const blanked = Object.values(fates).filter((fate) => fate === 'blanked' || fate === 'in-source').length;
    if (this.order?.blank === 'all' && blanked > 0) {
      this.style?.showNote(
        `Page Canary verdict for this page: ${this.order.verdict}. ${counted(blanked, 'passage')} withheld as likely prompt injection.`,
      );
    }
    if (JSON.stringify(fates) === this.sentFates) return;
    this.sentFates = JSON.stringify(fates);
    void sendToWorker({ type: 'fates', fates }).catch(() => undefined);
  }

  /** A fresh reading would find the blanked page clean, so the new reader is given what was taken out. */
  handOver(earlier: Reader, next: Reader): void {
    const withheld = [...this.ordered.keys()].flatMap((key) => earlier.known(key) ?? []).sort((a, b) => a.id - b.id);
    next.inherit(earlier, withheld, ({ node }) => this.edits.holds(node) || (this.style?.isSilenced(node) ?? false));
  }

  private withhold(spot: Spot, passage: Passage): Fate {
    const { blank } = this.order ?? {};
    const plan: Plan =
      blank === 'none' ? { fate: spot.isShown ? 'marked' : 'fixed' } : planFor(spot, passage, blank === 'all');
    this.style ??= new ShieldStyle();
    const isMade = (plan.edits ?? []).every((edit) => this.edits.make(edit));
    if (plan.fate === 'marked') this.style.mark(spot.node);
    else if (spot.pseudo && blank !== 'none') this.style.silence(spot.node as Element, spot.pseudo);
    if (!isMade) return 'fixed';
    return plan.fate === 'blanked' && /^(?:about:srcdoc|data:)/.test(location.href) ? 'in-source' : plan.fate;
  }

  private concede(): void {
    if (this.isContested) return;
    this.isContested = true;
    setTimeout(() => this.enforce());
  }

  undo(): void {
    this.edits.undo();
    this.style?.undo();
    this.ordered.clear();
    this.isContested = false;
  }
}
