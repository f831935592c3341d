import type { Excerpt } from '../schema/protocol';
import type { Source } from '../schema/source';
import { editsWithout } from '../text/edits';
import type { ParsedInput } from './parsed-input';

/** Plain text and Markdown are one visible passage. Their lines, lists and tables matter only once there is a cut. */
export function readText(text: string): ParsedInput {
  return {
    text,
    source: textSource(text),
    editsFor: (cuts, options) =>
      editsWithout(
        text,
        cuts.map(({ span }) => span),
        options,
      ),
    locate: ({ span }) => ({ offset: span.start }),
  };
}

export function textSource(text: string): Source {
  return { passages: [{ id: 0, text, channel: 'text', where: 'text' }], gaps: [] };
}

/** For a field or a PDF, where there is no range to read. */
export function excerptOf(text: string, source = textSource(text)): Excerpt {
  return { ...source, markdown: text, frames: 0, editedFields: 0, focused: true };
}
