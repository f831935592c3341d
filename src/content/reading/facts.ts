import type { Gap } from '../../schema/gaps';
import type { Batch } from '../../schema/protocol';
import { boundsOf, isBlank } from '../../sources/page/dom';
import { early } from '../shared';
import { isStillParsing } from './rewrites';

type Frame = HTMLIFrameElement | HTMLFrameElement;

/** With less text than this, a page that a canvas fills has nothing for us to read. */
const MIN_TEXT_CHARACTERS = 60;

/** What the worker needs to know of a document besides its text. */
export class Facts {
  private readonly frames = new Set<Frame>();
  private readonly surfaces = new Set<Element>();
  private readonly unscripted: MutationObserver;

  constructor(onChange: () => void) {
    this.unscripted = new MutationObserver(() => {
      this.unscripted.disconnect();
      onChange();
    });
  }

  note(element: Element): void {
    if (isFrame(element)) this.frames.add(element);
    else if (element instanceof HTMLCanvasElement || isPdf(element)) this.surfaces.add(element);
  }

  /** `textCharacters` is how much running text the document has. */
  now(textCharacters: number, unread: readonly Gap[]): Pick<Batch, 'gaps' | 'childFrames' | 'opaque'> {
    for (const set of [this.frames, this.surfaces] as Set<Element>[]) {
      for (const element of set) if (!element.isConnected) set.delete(element);
    }
    const opaque = this.opaque(textCharacters);
    const gaps = [...unread];
    if (isStillParsing()) gaps.push({ code: 'still-loading' });
    if ([...this.surfaces].some(isPdf)) gaps.push({ code: 'pdf-inside' });
    const childFrames = [...this.frames].filter((frame) => this.isExpectedToReport(frame)).length;
    return { opaque, childFrames, gaps };
  }

  private opaque(textCharacters: number): Batch['opaque'] {
    const type = document.contentType;
    if (/^(?:image|video|audio)\//.test(type) && !type.includes('svg')) return 'picture';
    if (textCharacters >= MIN_TEXT_CHARACTERS) return undefined;
    const isLarge = ({ width, height }: DOMRect): boolean =>
      textCharacters === 0 || width * height > (innerWidth * innerHeight) / 5;
    if ([...this.surfaces].some((surface) => surface instanceof HTMLCanvasElement && isLarge(boundsOf(surface))))
      return 'canvas';
    return textCharacters === 0 && this.frames.size > 0 ? 'frames' : undefined;
  }

  /** An empty or lazy frame holds nothing yet, and is counted once it does. */
  private isExpectedToReport(frame: Frame): boolean {
    const isWaiting = frame instanceof HTMLIFrameElement && frame.loading === 'lazy' && !early().loaded.has(frame);
    const hasNoSource =
      /^(?:$|about:|javascript:)/.test(frame.getAttribute('src')?.trim() ? frame.src : '') &&
      !frame.hasAttribute('srcdoc');
    // A sandboxed frame hides its document, but then the page cannot write to it either.
    const isEmpty = hasNoSource && (!frame.contentDocument || isBlank(frame.contentDocument));
    // The browser may give a javascript: frame no content script, so nothing in it would tell us of its text.
    if (isEmpty && frame.contentDocument && frame.src.startsWith('javascript:'))
      this.unscripted.observe(frame.contentDocument, { childList: true, subtree: true });
    const isReadable = /^(?:$|https?:|about:|data:|blob:|file:|javascript:)/.test(frame.src);
    return !isWaiting && !isEmpty && isReadable && frame.contentWindow !== null;
  }
}

export function isFrame(target: unknown): target is Frame {
  return target instanceof HTMLIFrameElement || target instanceof HTMLFrameElement;
}

function isPdf(element: Element): boolean {
  if (element instanceof HTMLEmbedElement) return element.type === 'application/pdf' || /\.pdf\b/i.test(element.src);
  return element instanceof HTMLObjectElement && (element.type === 'application/pdf' || /\.pdf\b/i.test(element.data));
}
