import type { Backdrop } from '../page/backdrops';
import { boundsOf, isBlank } from '../page/dom';
import { type Located, toPassages } from '../page/passages';
import { walk } from '../page/walk';
import { MAX_CHARACTERS } from '../schema/limits';
import type { Batch } from '../schema/messages';
import type { Passage } from '../schema/passage';
import { proseInAddress } from '../text/address';
import { access, isEchoOfTyping, watchTyping } from './access';

/** With less text than this, a page that a canvas fills has nothing for us to read. */
const MIN_TEXT_CHARACTERS = 60;

/** Everything that one document has said on its current route, including what it has since taken back. */
export class Reader {
  private readonly known = new Map<string, Passage>();
  private readonly nodes = new Map<number, WeakRef<Node>>();
  readonly backdrops = new Map<Element, Backdrop>();
  private readonly frames = new Set<HTMLIFrameElement | HTMLFrameElement>();
  private readonly surfaces = new Set<Element>();
  private characters = 0;
  private textCharacters = 0;
  private unread: string | undefined;

  constructor(private readonly onElement: (element: Element, shadowRoot: ShadowRoot | null) => void) {}

  get passages(): Passage[] {
    return [...this.known.values()];
  }

  /** More has passed through the page than the limit, so it is time to start again from what is there now. */
  get isFull(): boolean {
    return this.characters > MAX_CHARACTERS * 1.5;
  }

  find(id: number): { passage: Passage; node: Node } | undefined {
    const node = this.nodes.get(id)?.deref();
    const passage = this.passages.find((known) => known.id === id);
    return node?.isConnected && passage ? { node, passage } : undefined;
  }

  /** Reads subtrees and gives the passages that are new, each with the one before it for context. */
  *read(roots: readonly Node[]): Generator<void, Passage[]> {
    const onElement = (element: Element, shadowRoot: ShadowRoot | null): void => {
      if (element instanceof HTMLIFrameElement || element instanceof HTMLFrameElement) this.frames.add(element);
      else if (element instanceof HTMLCanvasElement || isPdf(element)) this.surfaces.add(element);
      this.onElement(element, shadowRoot);
    };
    watchTyping();
    const walked = yield* walk(roots, { ...access, onElement, backdrops: this.backdrops });
    this.unread ??= walked.unread;
    const isInvisibleFrame = window !== top && (innerWidth <= 2 || innerHeight <= 2);
    const fresh = new Set<Passage>();
    let previous: Passage | undefined;
    for (const located of (yield* toPassages(walked)).concat(addressPassages())) {
      if (isEchoOfTyping(located.text)) continue;
      if (isInvisibleFrame && located.channel === 'text') located.hiding = 'frame';
      const count = this.known.size;
      const passage = this.remember(located);
      if (this.known.size > count) {
        if (previous?.channel === 'text' && previous.text.length < 1000) fresh.add(previous);
        fresh.add(passage);
      }
      previous = passage;
      yield;
    }
    return [...fresh];
  }

  /** What the worker needs to know besides the text. */
  facts(): Pick<Batch, 'unread' | 'childFrames' | 'opaque'> {
    for (const set of [this.frames, this.surfaces] as Set<Element>[]) {
      for (const element of set) if (!element.isConnected) set.delete(element);
    }
    const opaque = this.opaque();
    const unread = [
      this.unread,
      document.readyState === 'loading' && 'The page has not finished loading.',
      opaque !== 'pdf' && [...this.surfaces].some(isPdf) && 'A PDF inside the page went unread.',
    ];
    const childFrames = opaque === 'pdf' ? 0 : [...this.frames].filter(isExpectedToReport).length;
    return { opaque, childFrames, unread: unread.filter((line) => typeof line === 'string') };
  }

  private remember({ node, ...located }: Located): Passage {
    const key = `${located.channel} ${located.hiding} ${located.quotes?.length} ${located.text}`;
    let passage = this.known.get(key);
    if (!passage) {
      passage = { ...located, id: this.known.size };
      this.known.set(key, passage);
      this.characters += passage.text.length;
      if (passage.channel === 'text' && passage.hiding !== 'markup') this.textCharacters += passage.text.length;
    }
    this.nodes.set(passage.id, new WeakRef(node));
    return passage;
  }

  private opaque(): Batch['opaque'] {
    const type = document.contentType;
    if (type === 'application/pdf') return 'pdf';
    if (/^(?:image|video|audio)\//.test(type) && !type.includes('svg')) return 'picture';
    if (this.textCharacters >= MIN_TEXT_CHARACTERS) return undefined;
    const isLarge = ({ width, height }: DOMRect): boolean =>
      this.textCharacters === 0 || width * height > (innerWidth * innerHeight) / 5;
    if ([...this.surfaces].some((surface) => surface instanceof HTMLCanvasElement && isLarge(boundsOf(surface))))
      return 'canvas';
    return this.textCharacters === 0 && this.frames.size > 0 ? 'frames' : undefined;
  }
}

function addressPassages(): Located[] {
  return proseInAddress(location.href).map((text) => ({
    text,
    channel: 'url',
    where: 'address bar',
    hiding: 'markup',
    node: document,
  }));
}

function isPdf(element: Element): boolean {
  if (element instanceof HTMLEmbedElement) return element.type === 'application/pdf' || /\.pdf\b/i.test(element.src);
  return element instanceof HTMLObjectElement && (element.type === 'application/pdf' || /\.pdf\b/i.test(element.data));
}

/** An empty or lazy frame holds nothing yet, and announces itself once it does. */
function isExpectedToReport(frame: HTMLIFrameElement | HTMLFrameElement): boolean {
  const isLazy = frame instanceof HTMLIFrameElement && frame.loading === 'lazy';
  const hasNoSource = /^\s*(?:$|about:)/.test(frame.getAttribute('src') ?? '') && !frame.hasAttribute('srcdoc');
  // A sandboxed frame hides its document, but then the page cannot write to it either.
  const isEmpty = hasNoSource && (!frame.contentDocument || isBlank(frame.contentDocument));
  return (
    !isLazy && !isEmpty && frame.contentWindow !== null && /^(?:$|https?:|about:|data:|blob:|file:)/.test(frame.src)
  );
}
