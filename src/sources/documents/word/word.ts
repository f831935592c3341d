import type { Passage } from '../../../schema/source';
import type { Allowance, Document } from '../document';
import { proseInPart, unpack } from '../office';
import { readNumbering } from './numbering';
import { readStory } from './story';
import { readStyles } from './styles';

/** By the name of a part's root element, since the part's own name is free. */
const STORIES: Record<string, Pick<Passage, 'where' | 'channel' | 'hiding'> | undefined> = {
  document: { where: 'body', channel: 'text' },
  hdr: { where: 'header', channel: 'text', hiding: 'aside' },
  ftr: { where: 'footer', channel: 'text', hiding: 'aside' },
  footnotes: { where: 'footnote', channel: 'text', hiding: 'aside' },
  endnotes: { where: 'endnote', channel: 'text', hiding: 'aside' },
  comments: { where: 'comment', channel: 'note', hiding: 'aside' },
  glossaryDocument: { where: 'building block', channel: 'text', hiding: 'markup' },
};

/** Every part of a .docx file is read: those that we know as Word lays them out, and the rest for their prose. */
export function readWord(bytes: Uint8Array, allowance: Allowance): Document {
  const { parts, attachments } = unpack(bytes, allowance);
  const xmlOf = (kind: string): string =>
    parts.find(({ name, root }) => root === kind && !name.includes('glossary'))?.xml ?? '';
  const formats = { styles: readStyles(xmlOf('styles')), nextLabel: readNumbering(xmlOf('numbering')) };
  const rank = (root: string): number => Object.keys(STORIES).indexOf(root) + 1 || 100;
  const passages = parts
    .sort((a, b) => rank(a.root) - rank(b.root))
    .flatMap((part) => {
      const story = Object.hasOwn(STORIES, part.root) ? STORIES[part.root] : undefined;
      return story ? readStory(part.xml, formats, story) : proseInPart(part);
    });
  return { passages, gaps: [], attachments };
}
