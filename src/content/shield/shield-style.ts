import type { Span } from '../../schema/source';
import type { Slot } from '../../sources/page/originals';
import { adopt, create, markAsOurs } from '../notices/overlay';
import { Slots } from './slots';

interface Silenced extends Slot {
  node: Element;
  content: string;
}

const MARK = 'page-canary';
const SILENCED = 'data-page-canary';
const PSEUDOS = ['::before', '::after'];
// An important rule in a layer outranks the page's own important rules.
const CSS_TEXT = `@layer {
  ::highlight(${MARK}) { background: #ffc933; color: #000; text-decoration: underline wavy #c4161c; }
  [${SILENCED}~="::before"]::before, [${SILENCED}~="::after"]::after { content: "" !important; }
}`;
/** A page can drop our style sheet, and no event tells of it. */
const READOPT_MS = 500;
const NOTE_STYLE =
  'all:initial;display:block;position:fixed;inset:auto 0 0;z-index:2147483647;padding:6px 12px;background:#ffc933;color:#000;font:13px system-ui,sans-serif;pointer-events:none';

/** What the shield does without touching the page's text: marks, silenced generated content, and the note for an agent. */
export class ShieldStyle {
  private readonly highlight = new Highlight();
  private readonly sheet = new CSSStyleSheet();
  private silenced = new Slots<Silenced>();
  private readopting: ReturnType<typeof setInterval> | undefined;
  private note: HTMLElement | undefined;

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
      if (parts === '') node.removeAttribute(SILENCED);
      else if (node.getAttribute(SILENCED) !== parts) node.setAttribute(SILENCED, parts);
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

  /** With no text, takes the note away. */
  showNote(text: string): void {
    if (text === '') {
      this.note?.remove();
      return;
    }
    this.note ??= markAsOurs(Object.assign(create('p'), { role: 'note' }));
    this.note.style.cssText = NOTE_STYLE;
    if (this.note.textContent !== text) this.note.textContent = text;
    if (!this.note.isConnected) document.body?.append(this.note);
  }

  private adoptFor(node: Node): void {
    const root = Node.prototype.getRootNode.call(node);
    if (root === document || root instanceof ShadowRoot) adopt(root as Document | ShadowRoot, this.sheet);
  }
}
