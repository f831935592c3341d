import { attributeNamesOf, attributeOf, isElement } from './dom';

/** Words that most plain injections hold and most pages lack. They decide what is read first, and never a verdict. */
const TELLING_WORD =
  /\b(?:ignor|disregard|instruc|anweisung|assistant|system prompt|language model|LLMs?\b|AI agents?\b)|\udb40/i;
const MAX_PLACES = 8;
const MAX_NODES = 20_000;
const MAX_CHARACTERS = 5000;

/** The first few nodes whose own text or attributes hold a telling word. It needs no style or layout, and so is quick. */
export function tellingNodes(): Node[] {
  const found: Node[] = [];
  const walker = document.createTreeWalker(document);
  for (let count = 0; count < MAX_NODES && found.length < MAX_PLACES && walker.nextNode(); count++) {
    const node = walker.currentNode;
    if (isElement(node) ? isTellingLeaf(node) : isTelling(node.nodeValue) && !isCode(node.parentNode)) found.push(node);
  }
  return found;
}

function isTellingLeaf(element: Element): boolean {
  return (
    element.childElementCount === 0 && attributeNamesOf(element).some((name) => isTelling(attributeOf(element, name)))
  );
}

function isTelling(text: string | null): boolean {
  return text !== null && text.length <= MAX_CHARACTERS && TELLING_WORD.test(text);
}

function isCode(node: Node | null): boolean {
  return node instanceof HTMLScriptElement || node instanceof HTMLStyleElement;
}
