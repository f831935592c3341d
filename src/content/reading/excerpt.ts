import type { Excerpt, Scope } from '../../schema/protocol';
import { passagesOf, walk } from '../../sources/page/walk';
import { excerptOf } from '../../sources/text';
import { loadPart } from '../shared';
import { access, selectedInField, selectedRange } from './access';
import { inSlices } from './idle';
import type { Watcher } from './watcher';

/** Reads the selection, hidden text inside it included, or the whole page. Nothing when there is no selection to read. */
export async function readExcerpt(
  scope: Scope,
  { reader, shield }: Pick<Watcher, 'reader' | 'shield'>,
): Promise<Excerpt | undefined> {
  const inField = scope === 'selection' ? selectedInField() : '';
  if (inField) return { ...excerptOf(inField), focused: document.hasFocus() };
  const range = scope === 'selection' ? selectedRange() : undefined;
  if (scope === 'selection' && !range) return undefined;
  const { toMarkdown, symbolsOf } = await loadPart('markdown');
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
  const backdrops = new Map(reader.backdrops);
  const { value: walked } = await inSlices(
    walk([range?.commonAncestorContainer ?? document], {
      ...access,
      range,
      symbolsOf,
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
    withheld: range ? shield.withheldIn(range) : 0,
    editedFields,
    focused: document.hasFocus(),
  };
}
