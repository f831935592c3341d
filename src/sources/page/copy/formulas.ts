import { MathMLToLaTeX } from 'mathml-to-latex';
import { isOnShow } from '../../../schema/hiding';
import { hasWords } from '../../../text/prose';
import type { PageRun } from '../walk';

const LAYOUT_ATTRIBUTES = ['display', 'mathvariant', 'linethickness', 'accent', 'open', 'close', 'separators'];
const MAX_WORDS = 4;

/**
 * The runs that a person sees, with the hidden MathML of a formula in place of the picture or the loose glyphs that
 * KaTeX, MathJax and wikis draw beside it. A hidden formula that holds prose is left out.
 */
export function shownRuns(runs: readonly PageRun[]): PageRun[] {
  const drawings = new Map<Element, Element | undefined>();
  const formulaOf = ({ around: { element } }: PageRun): Element | null =>
    element instanceof MathMLElement ? element.closest('math') : null;
  for (const math of new Set(runs.map(formulaOf))) if (math) drawings.set(math, drawingOf(math));
  const drawn = new Set(drawings.values());
  const isDrawing = (around: PageRun['around'] | undefined): boolean =>
    around !== undefined && (drawn.has(around.element) || isDrawing(around.parent));
  return runs.filter((run) => {
    const math = formulaOf(run);
    if (math && drawings.get(math)) return !run.around.element.closest('annotation, annotation-xml');
    return (
      run.around.channel === 'text' &&
      run.around.style &&
      isOnShow(run.hiding) &&
      (drawn.size === 0 || !isDrawing(run.around))
    );
  });
}

/** Whether an element only wraps a hidden formula, and so is no block of the text. */
export function wrapsFormula(element: Element): boolean {
  const math = element.childElementCount === 1 ? element.firstElementChild : null;
  return math?.localName === 'math' && drawingOf(math) !== undefined;
}

export function formulaShell(element: Element, inert: Document): Element {
  const shell = inert.createElementNS(element.namespaceURI, element.localName);
  for (const name of LAYOUT_ATTRIBUTES) {
    const value = element.getAttribute(name);
    if (value !== null && value.length < 20) shell.setAttribute(name, value);
  }
  return shell;
}

export function asTex(math: Element): string {
  const tex = MathMLToLaTeX.convert(math.outerHTML.replaceAll('&nbsp;', ' ')).trim();
  return math.getAttribute('display') === 'block' ? `\n\n$$${tex}$$\n\n` : `$${tex}$`;
}

function drawingOf(math: Element): Element | undefined {
  const { parentElement: holder } = math;
  const drawing = [holder?.nextElementSibling, holder?.previousElementSibling].find(
    (other) => other?.getAttribute('aria-hidden') === 'true' && other.checkVisibility(),
  );
  const isHidden = !math.checkVisibility() || (holder !== null && getComputedStyle(holder).position === 'absolute');
  const tokens = [...math.querySelectorAll('mi, mtext, ms, mo, mn')].map(({ textContent }) => textContent ?? '');
  return drawing && isHidden && !hasWords(tokens.filter(({ length }) => length > 3).join(' '), MAX_WORDS)
    ? drawing
    : undefined;
}
