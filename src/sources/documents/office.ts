import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { unzipSync } from 'fflate';
import type { Passage } from '../../schema/source';
import { isBinary } from '../../text/files';
import { type Colour, fromHex } from '../page/colour';
import type { Allowance, FileInput } from './document';
import { find, findAll, proseInXml, treeOf, type XmlNode } from './xml';

// What Word, Excel and PowerPoint files share: a zip archive of XML parts.

export interface Part {
  name: string;
  xml: string;
  /** The name of its root element. The part's own name is free. */
  root: string;
}

const PICTURES_AND_FONTS = /\.(?:png|jpe?g|gif|bmp|tiff?|[ew]mf|wdp|webp|odttf|ttf|fntdata)$|printerSettings\d*\.bin$/i;

export function unpack(bytes: Uint8Array, allowance: Allowance): { parts: Part[]; attachments: FileInput[] } {
  const files = unzipSync(bytes, {
    filter({ size, originalSize }) {
      allowance.spend(Math.max(size, originalSize));
      return true;
    },
  });
  const parts: Part[] = [];
  const attachments: FileInput[] = [];
  for (const [name, content] of Object.entries(files)) {
    if (!/\.(?:x?html?|mht)$/i.test(name) && /^\s*</.test(legacyHookDecode(content.subarray(0, 100)))) {
      const xml = legacyHookDecode(content);
      allowance.spendXml(xml);
      parts.push({ name, xml, root: /<(?:[\w.-]+:)?([\w.-]+)[\s/>]/.exec(xml)?.[1] ?? '' });
    } else if (content.length > 0 && !(PICTURES_AND_FONTS.test(name) && isBinary(content)))
      attachments.push({ name, bytes: content });
  }
  return { parts, attachments };
}

/** The prose of a part whose layout we do not follow. Charts, drawings and comments can be seen, and the rest cannot. */
export function proseInPart({ name, xml }: Part): Omit<Passage, 'id'>[] {
  if (/comments/i.test(name) && !name.endsWith('.rels'))
    return proseInXml(xml, { channel: 'note', where: 'comment', hiding: 'aside' });
  const isDrawn = /^\w+\/(?:charts|diagrams|drawings|media)\//.test(name);
  return proseInXml(
    xml,
    isDrawn
      ? { channel: 'text', where: name, hiding: 'aside' }
      : { channel: 'property', where: name, hiding: 'markup' },
  );
}

/** The parts that one refers to, by the id of each reference. */
export function linksOf({ name }: Part, parts: readonly Part[]): Map<string, Part> {
  const links = parts.find((part) => part.name === name.replace(/[^/]+$/, '_rels/$&.rels'));
  return new Map(
    findAll(treeOf(links?.xml ?? ''), 'Relationship').flatMap(({ attributes: { Id = '', Target = '' } }) => {
      const path = URL.canParse(Target, 'file:///') ? new URL(Target, `file:///${name}`).pathname.slice(1) : '';
      const part = parts.find((other) => other.name === path);
      return part ? [[Id, part]] : [];
    }),
  );
}

/** The colours of a theme, by names such as `lt1` and `accent2`. */
export function themeOf(part: Part | undefined): Map<string, Colour | undefined> {
  const colourOf = ({ children: [value] }: XmlNode): Colour | undefined =>
    fromHex(value?.attributes.lastClr ?? value?.attributes.val);
  return new Map(find(treeOf(part?.xml ?? ''), 'clrScheme')?.children.map((slot) => [slot.name, colourOf(slot)]));
}

/** Raised digits must not join the number before them. */
export function raised(text: string): string {
  return /^\d+$/.test(text) ? text.replace(/\d/g, (digit) => '⁰¹²³⁴⁵⁶⁷⁸⁹'[Number(digit)] ?? digit) : text;
}
