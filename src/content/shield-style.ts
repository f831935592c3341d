import { adopt, create, markAsOurs } from './overlay';

const MARK = 'page-canary';
// An important rule in a layer outranks the page's own important rules.
const CSS_TEXT = `@layer {
  ::highlight(${MARK}) { background: #ffc933; color: #000; text-decoration: underline wavy #c4161c; }
  [data-page-canary~="::before"]::before, [data-page-canary~="::after"]::after { content: "" !important; }
}`;
/** A page can drop our style sheet, and no event tells of it. */
const READOPT_MS = 500;
const NOTE_STYLE =
  'all:initial;display:block;position:fixed;inset:auto 0 0;z-index:2147483647;padding:6px 12px;background:#ffc933;color:#000;font:13px system-ui,sans-serif;pointer-events:none';

/** What the shield does without touching the page's text: marks, silenced generated content, and the note for an agent. */
export class ShieldStyle {
  private readonly highlight = new Highlight();
  private readonly sheet = new CSSStyleSheet();
  private readonly silenced = new Set<Element>();
  private marks = new WeakMap<Node, Range>();
  private readopting: ReturnType<typeof setInterval> | undefined;
  private note: HTMLElement | undefined;

  constructor() {
    this.sheet.replaceSync(CSS_TEXT);
  }

  mark(node: Node): void {
    const range = this.marks.get(node) ?? new Range();
    this.marks.set(node, range);
    range.selectNodeContents(node);
    CSS.highlights.set(MARK, this.highlight.add(range));
    this.adoptFor(node);
  }

  silence(element: Element, pseudo: string): void {
    const parts = element.getAttribute('data-page-canary')?.split(' ') ?? [];
    if (!parts.includes(pseudo)) element.setAttribute('data-page-canary', [...parts, pseudo].join(' '));
    this.readopting ??= setInterval(() => {
      for (const silenced of this.silenced) this.adoptFor(silenced);
    }, READOPT_MS);
    this.silenced.add(element);
    this.adoptFor(element);
  }

  isSilenced(node: Node): boolean {
    return node.isConnected && this.silenced.has(node as Element);
  }

  showNote(text: string): void {
    this.note ??= markAsOurs(Object.assign(create('p'), { role: 'note' }));
    this.note.style.cssText = NOTE_STYLE;
    if (this.note.textContent !== text) this.note.textContent = text;
    if (!this.note.isConnected) document.body?.append(this.note);
  }

  undo(): void {
    this.highlight.clear();
    this.marks = new WeakMap();
    clearInterval(this.readopting);
    this.readopting = undefined;
    for (const element of this.silenced) element.removeAttribute('data-page-canary');
    this.silenced.clear();
    this.note?.remove();
  }

  private adoptFor(node: Node): void {
    const root = Node.prototype.getRootNode.call(node);
    if (root === document || root instanceof ShadowRoot) adopt(root as Document | ShadowRoot, this.sheet);
  }
}
