import { inFilledField, isTextField } from '../../sources/page/carriers';
import { isField } from '../../sources/page/dom';
import { mayHoldProse } from '../../text/prose';
import { early } from '../shared';

/** What tells a person's words in a field or an editor from the page's. */
export interface Draft {
  /** The letters of what they typed, and of what they last pasted. */
  own: string;
  pasted?: string;
  /** The line that they typed last, to which the page may add words of its own. */
  line?: string;
  /** The lines that the page put there. One stays the page's until it is edited. */
  foreign: Set<string>;
  /** An editor has been given a key, and has yet to draw it. */
  isPending?: boolean;
  /** The browser has announced an edit with `beforeinput`. */
  isAnnounced?: boolean;
}

const MAX_LETTERS_PER_KEY = 30;

export function isTypedInto(element: Element): boolean {
  return early().typedInto.has(element);
}

export function isEditing(focused: Element | undefined): boolean {
  return (
    focused instanceof HTMLElement &&
    early().typedInto.has(focused.isContentEditable ? editingHostOf(focused) : focused)
  );
}

/** What the page has put in a field or an editor, such as a mail that it quotes in a reply. */
export function untypedIn(element: Element): string {
  const draft = early().drafts.get(element);
  if (!draft) return '';
  const isForeign = (line: string): boolean =>
    draft.foreign.has(line) || (!draft.isPending && !draft.own.includes(lettersOf(line)));
  draft.foreign = new Set(linesOf(element).filter(isForeign));
  const text = [...draft.foreign]
    .map((line) => (line.startsWith(draft.line ?? '') ? line.slice(draft.line?.length) : line))
    .join('\n');
  return mayHoldProse(text) ? text : '';
}

/** Pages mirror a field's text into hidden elements, to measure it. */
export function isEchoOfTyping(text: string): boolean {
  const typed = early().lastField?.deref()?.value;
  return (
    typed !== undefined &&
    text.length <= typed.length + 2 &&
    typed.replace(/\s/g, '').startsWith(text.replace(/\s/g, ''))
  );
}

export function noteTyping(event: Event, target: HTMLElement): void {
  const host = target.isContentEditable ? editingHostOf(target) : target;
  // Editors handle some keys themselves, such as undo, with no input event.
  if ((!isField(host) && !host.isContentEditable) || (event.type === 'keydown' && !early().typedInto.has(host))) return;
  if (isScripted(event, host)) return;
  early().typedInto.add(host);
  if (!isField(host) || isTextField(host)) noteEdit(event, host);
  if (isField(host)) early().lastField = new WeakRef(host);
  // Code editors take keys in an invisible text area, and draw the text in a sibling of its wrapper.
  const editor = host.parentElement?.parentElement;
  if (host instanceof HTMLTextAreaElement && editor && !editor.contains(document.body) && isKeyCatcher(host))
    early().typedInto.add(editor);
}

/** A page's own `execCommand` fires a trusted `input` too, but no `beforeinput`. */
function isScripted(event: Event, host: HTMLElement): boolean {
  const isEdit = event.type === 'input' && event instanceof InputEvent && (!isField(host) || isTextField(host));
  return isEdit && !early().drafts.get(host)?.isAnnounced;
}

function noteEdit(event: Event, host: HTMLElement): void {
  // A value that the browser restored was not read, and is the person's.
  const wasRead = (): boolean => !isField(host) || host.value === host.defaultValue || inFilledField(host).length > 0;
  const draft: Draft = early().drafts.get(host) ?? {
    own: '',
    foreign: new Set(event.type !== 'input' && wasRead() ? linesOf(host) : []),
  };
  if (early().drafts.has(host) && event.type !== 'input') untypedIn(host);
  early().drafts.set(host, draft);
  // An editor may insert a paste some time after its event.
  const data = event instanceof ClipboardEvent ? event.clipboardData : event instanceof DragEvent && event.dataTransfer;
  const settle = (): void => {
    if (!draft.isPending) return;
    const typed = linesOf(host).filter((line) => !draft.foreign.has(line));
    const own = lettersOf(typed.join(''));
    // More than a key could have typed is the page's answer to a shortcut, such as a quoted mail.
    const added = own.length - draft.own.length - (event instanceof InputEvent ? (event.data?.length ?? 0) : 0);
    const isTyped = event.type === 'input' || added <= MAX_LETTERS_PER_KEY + (draft.pasted?.length ?? 0);
    if (isTyped) draft.line = typed.at(-1) ?? draft.line;
    Object.assign(draft, {
      isPending: false,
      isAnnounced: false,
      own: (isTyped ? own : draft.own) + (draft.pasted ?? ''),
    });
  };
  if (data) draft.pasted = lettersOf(data.getData('text/plain'));
  Object.assign(draft, { isPending: true, isAnnounced: event.type === 'beforeinput' });
  if (event.type === 'input') settle();
  else setTimeout(settle);
}

function linesOf(host: Element): string[] {
  const lines = isField(host) ? host.value.split('\n') : [];
  const nodes = document.createNodeIterator(host, NodeFilter.SHOW_TEXT);
  if (!isField(host)) for (let node = nodes.nextNode(); node; node = nodes.nextNode()) lines.push(node.nodeValue ?? '');
  return lines.map((line) => line.trim()).filter(Boolean);
}

export function lettersOf(text: string): string {
  return text.replace(/[^\p{L}\p{N}]+/gu, '');
}

/** The wrapper of a floated field has no height either, but it hides nothing. */
function isKeyCatcher({ offsetWidth, parentElement: wrapper }: HTMLTextAreaElement): boolean {
  return offsetWidth <= 3 || (wrapper?.offsetHeight === 0 && getComputedStyle(wrapper).overflowY === 'hidden');
}

export function editingHostOf(element: HTMLElement): HTMLElement {
  let host = element;
  while (host.parentElement?.isContentEditable) host = host.parentElement;
  return host;
}
