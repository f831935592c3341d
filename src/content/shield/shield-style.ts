import type { Span } from '../../schema/source';
import { PSEUDOS } from '../../sources/page/carriers';
import type { Slot } from '../../sources/page/originals';
import { adopt } from '../notices/overlay';
import { Slots } from './slots';

interface Silenced extends Slot {
  node: Element;
  content: string;
}

const MARK = 'page-canary';
const OURS = 'data-page-canary';
// An important rule in a layer outranks the page's own important rules.
const CSS_TEXT = `@layer {
  ::highlight(${MARK}) { background: #ffc933; color: #000; text-decoration: underline wavy #c4161c; }
  ${PSEUDOS.map((pseudo) => `[${OURS}~="${pseudo}"]${pseudo}`)} { content: "" !important; }
}`;
/** A page can drop our style sheet, and no event tells of it. */
const READOPT_MS = 500;

/** What the shield does without touching the page's text: marks, and silenced generated content. */
export class ShieldStyle {
  private readonly highlight = new Highlight();
  private readonly sheet = new CSSStyleSheet();
  private silenced = new Slots<Silenced>();
  private readopting: ReturnType<typeof setInterval> | undefined;

  constructor() {
    this.sheet.replaceSync(CSS_TEXT);
  }

  /** Marks these stretches of text nodes, and no others. */
  mark(marks: readonly (Span & { node: Node })[]): void {
    this.highlight.clear();
    for (const { node, start, end } of marks) {
      const range = new Range();
      const length = node.nodeValue?.length ?? 0;
      range.setStart(node, Math.min(start, length));
      range.setEnd(node, Math.min(end, length));
      CSS.highlights.set(MARK, this.highlight.add(range));
      this.adoptFor(node);
    }
  }

  /** Empties the generated content of these slots, and of no others. */
  silence(slots: readonly Slot[]): void {
    const earlier = this.silenced;
    this.silenced = new Slots();
    for (const { node, pseudo } of slots) {
      const content = earlier.get({ node, pseudo })?.content ?? getComputedStyle(node as Element, pseudo).content;
      this.silenced.set({ node, pseudo }, { node: node as Element, pseudo, content });
    }
    for (const { node } of [...earlier, ...this.silenced]) {
      const parts = PSEUDOS.filter((pseudo) => this.silenced.get({ node, pseudo })).join(' ');
      if (parts === '') node.removeAttribute(OURS);
      else if (node.getAttribute(OURS) !== parts) node.setAttribute(OURS, parts);
    }
    const adoptAll = (): void => {
      for (const { node } of slots) this.adoptFor(node);
    };
    adoptAll();
    clearInterval(this.readopting);
    if (slots.length > 0) this.readopting = setInterval(adoptAll, READOPT_MS);
  }

  originalAt(slot: Slot): string | undefined {
    return this.silenced.get(slot)?.content;
  }

  private adoptFor(node: Node): void {
    const root = Node.prototype.getRootNode.call(node);
    if (root === document || root instanceof ShadowRoot) adopt(root as Document | ShadowRoot, this.sheet);
  }
}
