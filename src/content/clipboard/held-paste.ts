import { isField } from '../../sources/page/dom';
import { showNotice } from '../notices/notice';
import { isOurs } from '../notices/overlay';
import { focusedElement } from '../reading/focus';

/** A paste or a drop that was cancelled, with all that is needed to let it arrive later where it was going. */
export class HeldPaste {
  private readonly flavours: [type: string, value: string][];
  private readonly files: File[];
  private readonly target: Element | undefined;
  private readonly restoreCaret: () => void;

  constructor(event: ClipboardEvent | DragEvent, data: DataTransfer) {
    // The browser empties the event's data once the event is over.
    this.flavours = data.types.filter((type) => type !== 'Files').map((type) => [type, data.getData(type)]);
    this.files = [...data.files];
    const [hit] = event.composedPath();
    const isDrop = event instanceof DragEvent;
    this.target =
      (isDrop && hit instanceof Element && hit.closest('textarea, input, [contenteditable]')) || focusedElement();
    this.restoreCaret = isDrop ? caretUnder(event, this.target) : currentCaret(this.target);
  }

  returnFocus(): void {
    if (this.target instanceof HTMLElement) this.target.focus({ preventScroll: true });
    this.restoreCaret();
  }

  /** Delivers it whole, or with `text` in place of its words. False when there is no field left to take it. */
  async deliver(text?: string): Promise<boolean> {
    const clipboardData = new DataTransfer();
    for (const [type, value] of text === undefined ? this.flavours : [['text/plain', text] as const])
      clipboardData.setData(type, value);
    for (const file of this.files) clipboardData.items.add(file);
    const plain = clipboardData.getData('text/plain');
    this.returnFocus();
    // Editors learn of the caret from an event that comes in a later task.
    await new Promise((resolve) => setTimeout(resolve, 30));
    // An editor handles the event and cancels it. For a made-up event the browser inserts nothing, so a plain field needs the command.
    const paste = new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true, composed: true });
    const isTaken =
      this.target?.isConnected &&
      (!this.target.dispatchEvent(paste) || document.execCommand('insertText', false, plain));
    if (!isTaken)
      showNotice({
        title: 'Nothing was pasted',
        lines: ['There is no field to paste into. Click in one, and paste or drop it again.'],
      });
    return isTaken === true;
  }
}

/** The person may type or click on while the paste waits. It then belongs at their caret, and replaces nothing that they left. */
function currentCaret(target: Element | undefined): () => void {
  const rangeNow = (): Range | undefined => {
    const selection = getSelection();
    return selection?.rangeCount && target?.contains(selection.anchorNode)
      ? selection.getRangeAt(0).cloneRange()
      : undefined;
  };
  let [range, hasLeft, hasClicked] = [rangeNow(), false, false];
  const selected = String(range);
  const listening = new AbortController();
  const { signal } = listening;
  const onPointer = (event: Event): void => {
    const path = event.composedPath();
    if (path.some((node) => node instanceof Element && isOurs(node))) return;
    [hasLeft, hasClicked] = [!target || !path.includes(target), true];
  };
  addEventListener('pointerdown', onPointer, { signal, capture: true });
  const follow = (): void => {
    range = rangeNow() ?? range;
  };
  document.addEventListener('selectionchange', follow, { signal });
  return () => {
    listening.abort();
    // A field keeps its own selection while it lacks the focus.
    if (isField(target)) {
      if (hasLeft && target.selectionEnd !== null) target.selectionStart = target.selectionEnd;
      return;
    }
    // An editor may put its old selection back when a click gives it the focus.
    if (hasLeft || (hasClicked && String(range) === selected)) range?.collapse();
    if (range?.startContainer.isConnected)
      getSelection()?.setBaseAndExtent(range.startContainer, range.startOffset, range.endContainer, range.endOffset);
  };
}

function caretUnder({ clientX, clientY }: DragEvent, target: Element | undefined): () => void {
  const caret = document.caretPositionFromPoint(clientX, clientY);
  return () => {
    if (!caret || !target?.contains(caret.offsetNode)) return;
    if (target instanceof HTMLTextAreaElement) target.setSelectionRange(caret.offset, caret.offset);
    else if (caret.offsetNode !== target) getSelection()?.collapse(caret.offsetNode, caret.offset);
  };
}
