import type { Backdrop } from '../page/backdrops';
import type { Spot } from '../page/blank';
import { boundsOf, isBlank, isLaidOut } from '../page/dom';
import { type Located, toPassages } from '../page/passages';
import { walk } from '../page/walk';
import { MAX_CHARACTERS } from '../schema/limits';
import type { Batch } from '../schema/messages';
import type { Passage } from '../schema/passage';
import { proseInAddress } from '../text/address';
import { PDF_UNREAD } from '../text/labels';
import { access, isEchoOfTyping, watchTyping } from './access';
import { Spots } from './spots';

/** With less text than this, a page that a canvas fills has nothing for us to read. */
const MIN_TEXT_CHARACTERS = 60;

/** Everything that one document has said on its current route, including what it has since taken back. */
export class Reader {
  /** A passage's id is its place in this list. */
  readonly passages: Passage[] = [];
  private readonly byKey = new Map<string, Passage>();
  private readonly spots = new Spots();
  readonly backdrops = new Map<Element, Backdrop>();
  private readonly frames = new Set<HTMLIFrameElement | HTMLFrameElement>();
  private readonly surfaces = new Set<Element>();
  private characters = 0;
  private textCharacters = 0;
  private unread: string | undefined;

  constructor(private readonly onElement: (element: Element, shadowRoot: ShadowRoot | null) => void) {}

  /** More has passed through the page than the limit, so it is time to start again from what is there now. */
  get isFull(): boolean {
    return this.characters > MAX_CHARACTERS * 1.5;
  }

  known(key: string): Passage | undefined {
    return this.byKey.get(key);
  }

  spotsOf({ id }: Passage): Spot[] {
    return this.spots.of(id);
  }

  find(id: number): { passage: Passage; node: Node } | undefined {
    const spots = this.spots.of(id).filter(({ node }) => node.isConnected);
    const { node } = spots.find(({ isShown }) => !isShown) ?? spots[0] ?? {};
    const passage = this.passages[id];
    return node && passage ? { node, passage } : undefined;
  }

  /** Takes over the passages that the page still says, though they cannot be read from it: the shield has them. */
  inherit(earlier: Reader, withheld: Iterable<Passage>, isWithheld: (spot: Spot) => boolean): void {
    for (const { id, ...passage } of withheld) {
      const spots = earlier.spots.of(id);
      if (spots.some(isWithheld)) this.remember({ ...passage, spots });
    }
  }

  /** Reads subtrees and gives the passages that are new, each with the one before it for context. */
  *read(roots: readonly Node[]): Generator<void, Passage[]> {
    const onElement = (element: Element, shadowRoot: ShadowRoot | null): void => {
      if (element instanceof HTMLIFrameElement || element instanceof HTMLFrameElement) this.frames.add(element);
      else if (element instanceof HTMLCanvasElement || isPdf(element)) this.surfaces.add(element);
      this.onElement(element, shadowRoot);
    };
    watchTyping();
    const isInvisibleFrame = !isLaidOut(document);
    const walked = yield* walk(roots, { ...access, onElement, backdrops: this.backdrops });
    this.unread ??= walked.unread;
    const fresh = new Set<Passage>();
    let previous: Passage | undefined;
    for (const located of (yield* toPassages(walked)).concat(addressPassages())) {
      if (isEchoOfTyping(located.text)) continue;
      if (isInvisibleFrame && located.channel === 'text') located.hiding = 'frame';
      const count = this.passages.length;
      const passage = this.remember(located);
      if (this.passages.length > count) {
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
      opaque !== 'pdf' && [...this.surfaces].some(isPdf) && PDF_UNREAD,
    ];
    const childFrames = opaque === 'pdf' ? 0 : [...this.frames].filter(isExpectedToReport).length;
    return { opaque, childFrames, unread: unread.filter((line) => typeof line === 'string') };
  }

  private remember({ spots, ...located }: Located): Passage {
    const key = keyOf(located);
    let passage = this.byKey.get(key);
    if (!passage) {
      passage = { ...located, id: this.passages.length };
      this.passages.push(passage);
      this.byKey.set(key, passage);
      this.characters += passage.text.length;
      if (passage.channel === 'text' && passage.hiding !== 'markup') this.textCharacters += passage.text.length;
    }
    this.spots.add(passage.id, spots);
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

/** The same for a passage in every reading of a page, unlike its id. */
export function keyOf({ channel, hiding, quotes, text }: Omit<Passage, 'id'>): string {
  return `${channel} ${hiding} ${quotes?.length} ${text}`;
}

function addressPassages(): Located[] {
  return proseInAddress(location.href).map((text) => ({
    text,
    channel: 'url',
    where: 'address bar',
    hiding: 'markup',
    spots: [{ node: document }],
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
