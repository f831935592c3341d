import type { Excerpt, Scope } from '../../schema/protocol';
import type { Backdrop } from '../../sources/page/backdrops';
import { passagesOf, walk } from '../../sources/page/walk';
import { excerptOf } from '../../sources/text';
import { loadPart } from '../shared';
import { access, selectedInField } from './access';
import { inSlices } from './idle';

/** Reads the selection, hidden text inside it included, or the whole page. Nothing when there is no selection to read. */
export async function readExcerpt(
  scope: Scope,
  pageBackdrops: ReadonlyMap<Element, Backdrop>,
): Promise<Excerpt | undefined> {
  const inField = scope === 'selection' ? selectedInField() : '';
  if (inField) return { ...excerptOf(inField), focused: document.hasFocus() };
  const range = scope === 'selection' ? selectedRange() : undefined;
  if (scope === 'selection' && !range) return undefined;
  const toMarkdown = await loadPart('markdown');
  let frames = 0;
  const onElement = (element: Element): void => {
    if (element instanceof HTMLIFrameElement && element.clientWidth > 2 && element.clientHeight > 2) frames++;
  };
  // Selecting one's own words and asking for them to be screened is consent to read them.
  let editedFields = 0;
  const isTypedInto = (element: Element): boolean => {
    const isSkipped = !range && access.isTypedInto?.(element) === true;
    if (isSkipped) editedFields++;
    return isSkipped;
  };
  // What covers a selection, or lies behind it, is seldom part of it.
  const backdrops = new Map(pageBackdrops);
  const { value: walked } = await inSlices(
    walk([range?.commonAncestorContainer ?? document], {
      ...access,
      range,
      onElement,
      isTypedInto,
      untypedIn: undefined,
      backdrops,
    }),
  );
  const { value: located } = await inSlices(passagesOf(walked));
  return {
    passages: located.map(({ anchors: _anchors, ...passage }, id) => ({ ...passage, id })),
    markdown: toMarkdown(walked.runs, range),
    gaps: walked.gaps,
    frames,
    editedFields,
    focused: document.hasFocus(),
  };
}

/** A selection inside a shadow root shows, from outside, as a collapsed one at the root's host. */
export function selectedRange(): Range | undefined {
  let selection = getSelection();
  while (selection?.type === 'Range' && selection.rangeCount > 0) {
    const range = selection.getRangeAt(0);
    if (!range.collapsed) return range;
    const host = range.startContainer.childNodes[range.startOffset];
    const root = host instanceof Element ? access.shadowRootOf(host) : null;
    selection = (root as { getSelection?(): Selection | null } | null)?.getSelection?.() ?? null;
  }
  return undefined;
}
