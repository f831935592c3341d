import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { unzipSync } from 'fflate';
import type { Passage } from '../../../schema/source';
import { isBinary } from '../../../text/files';
import type { Allowance, Document } from '../document';
import { proseInXml } from '../xml';
import { readStory } from './story';
import { readStyles } from './styles';

const PICTURES_AND_FONTS = /\.(?:png|jpe?g|gif|bmp|tiff?|[ew]mf|wdp|webp|odttf|ttf)$|printerSettings\d*\.bin$/i;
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
  const files = unzipSync(bytes, {
    filter({ size, originalSize }) {
      allowance.spend(Math.max(size, originalSize));
      return true;
    },
  });
  const isXml = (name: string): boolean =>
    !/\.(?:x?html?|mht)$/i.test(name) &&
    /^\s*</.test(legacyHookDecode(files[name]?.subarray(0, 100) ?? new Uint8Array()));
  const parts = Object.entries(files).flatMap(([name, content]) => {
    const xml = isXml(name) ? legacyHookDecode(content) : '';
    allowance.spendXml(xml);
    return xml ? { name, xml, root: /<(?:[\w.-]+:)?([\w.-]+)[\s/>]/.exec(xml)?.[1] ?? '' } : [];
  });
  const styles = readStyles(parts.find(({ name, root }) => root === 'styles' && !name.includes('glossary'))?.xml ?? '');
  const rank = (root: string): number => Object.keys(STORIES).indexOf(root) + 1 || 100;
  const passages = parts
    .sort((a, b) => rank(a.root) - rank(b.root))
    .flatMap(({ name, xml, root }) => {
      const story = Object.hasOwn(STORIES, root) ? STORIES[root] : undefined;
      if (story) return readStory(xml, styles, story);
      const isDrawn = /^word\/(?:charts|diagrams|media)\//.test(name);
      return proseInXml(
        xml,
        isDrawn
          ? { channel: 'text', where: name, hiding: 'aside' }
          : { channel: 'property', where: name, hiding: 'markup' },
      );
    });
  const attachments = Object.entries(files).flatMap(([name, content]) =>
    isXml(name) || content.length === 0 || (PICTURES_AND_FONTS.test(name) && isBinary(content))
      ? []
      : { name, bytes: content },
  );
  return { passages, gaps: [], attachments };
}
