import type { Gap } from '../../../schema/gaps';
import { MAX_CHARACTERS, MAX_PAGES } from '../../../schema/limits';
import { counted } from '../../../text/labels';
import { type Allowance, type Document, Unreadable } from '../document';
import { hasDamagedContent } from './damage';
import { annotationsOn, descriptionsOn, extrasOf, type OpenPdf, type Placed } from './extras';
import { readPage } from './page';
import { type Box, hullOf, Pdfium, upTo } from './pdfium';
import { type Picture, render } from './render';

export interface Pdf extends Document {
  /** The page that a passage stands on, by its index, and the passage's pixels there. */
  pictureOf?(index: number, longestSide: number): { picture: Picture; place: Box } | undefined;
}

const NEEDS_PASSWORD = [4, 5];

export async function readPdf(bytes: Uint8Array, code: WebAssembly.Module, allowance: Allowance): Promise<Pdf> {
  const pdfium = await Pdfium.start(code);
  const { api } = pdfium;
  const tooLarge = new Unreadable('too-large', 'needs more memory to unpack than is allowed');
  try {
    const file = api.FPDF_LoadMemDocument(pdfium.copyIn(bytes), bytes.length, '');
    if (file === 0 && NEEDS_PASSWORD.includes(api.FPDF_GetLastError()))
      return { passages: [], gaps: [{ code: 'encrypted' }], attachments: [] };
    if (file === 0) throw new Unreadable('damaged', 'is a PDF that is damaged or cut short');
    const form = api.PDFiumExt_InitFormFillEnvironment(file, api.PDFiumExt_OpenFormFillInfo());
    const pdf = readOpen({ pdfium, file, form, allowance, attachments: [] }, bytes);
    // PDFium goes on without a stream that it had no room for.
    if (pdfium.isOutOfMemory) throw tooLarge;
    return pdf;
  } catch (error) {
    throw pdfium.isOutOfMemory ? tooLarge : error;
  }
}

function readOpen(open: OpenPdf, bytes: Uint8Array): Pdf {
  const { pdfium, file, attachments } = open;
  const count = pdfium.api.FPDF_GetPageCount(file);
  if (count > MAX_PAGES) throw new Unreadable('too-large', `has ${count} pages, and the limit is ${MAX_PAGES}`);
  const [body, notes]: [Placed[], Placed[]] = [[], []];
  const [withoutText, blank]: [number[], number[]] = [[], []];
  let characters = 0;
  for (const index of upTo(count)) {
    // The screen says how much it left unread.
    if (characters > MAX_CHARACTERS) break;
    const page = index + 1;
    const isRead = withPage(open, page, (handle) => {
      const { lines, lacksText, isBlank } = readPage(pdfium, handle, `page ${page}`);
      for (const { anchors, ...passage } of lines.anchored()) {
        body.push({ ...passage, page, box: anchors[0] && anchors.map(({ node }) => node.box).reduce(hullOf) });
        characters += passage.text.length;
      }
      for (const note of [...annotationsOn(open, handle), ...descriptionsOn(open, handle)])
        notes.push({ ...note, page });
      if (isBlank) blank.push(page);
      return !lacksText;
    });
    if (!isRead) withoutText.push(page);
  }
  // Letters may have been turned into outlines.
  const unread = body.length === 0 ? upTo(count).map((index) => index + 1) : withoutText;
  const gaps: Gap[] = unread[0] ? [{ code: 'no-text', count: unread.length, first: unread[0] }] : [];
  if (hasDamagedContent(bytes)) gaps.push({ code: 'damaged' });
  const placed = [...body, ...notes, ...extrasOf(open, bytes)];
  return {
    passages: placed.map(({ box: _box, ...passage }) => passage),
    gaps,
    notes:
      blank.length > 0
        ? [`Nothing is drawn on ${counted(blank.length, 'page')}, from page ${blank[0]}: each is blank, or damaged.`]
        : [],
    attachments,
    pictureOf(index, longestSide) {
      const { page, box } = placed[index] ?? {};
      if (!page || !box) return undefined;
      return withPage(open, page, (handle) => {
        const picture = render(pdfium, handle, longestSide);
        return { picture, place: picture.placeOf(box) };
      });
    },
  };
}

function withPage<T>({ pdfium: { api }, file }: OpenPdf, page: number, use: (handle: number) => T): T | undefined {
  const handle = api.FPDF_LoadPage(file, page - 1);
  if (handle === 0) return undefined;
  const result = use(handle);
  api.FPDF_ClosePage(handle);
  return result;
}
