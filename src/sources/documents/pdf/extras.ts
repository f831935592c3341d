import { MAX_NODES } from '../../../schema/limits';
import type { Passage } from '../../../schema/source';
import { proseInAddress } from '../../../text/address';
import { mayHoldProse } from '../../../text/prose';
import { proseInCode, proseInMarkup } from '../../markup/prose-in-code';
import type { Allowance, FileInput } from '../document';
import { proseInXml } from '../xml';
import { type Box, listOf, type Pdfium, textOf, upTo } from './pdfium';

// What a PDF holds besides the text of its pages.

export type Placed = Omit<Passage, 'id'> & { box?: Box };

export interface OpenPdf {
  pdfium: Pdfium;
  file: number;
  form: number;
  allowance: Allowance;
  attachments: FileInput[];
}

const [LINK, POPUP, ATTACHMENT, WIDGET] = [2, 16, 17, 20];
/** The flags Invisible, Hidden and NoView. */
const UNSEEN_FLAGS = 0b100011;

export function annotationsOn(open: OpenPdf, page: number): Placed[] {
  const { pdfium, file, form } = open;
  const { api } = pdfium;
  return listOf(api.FPDFPage_GetAnnotCount, api.FPDFPage_GetAnnot, page).flatMap((annotation) => {
    const type = api.FPDFAnnot_GetSubtype(annotation);
    const [left, top, right, bottom] = pdfium.numbers(Float32Array, 1, api.FPDFAnnot_GetRect, annotation);
    const isUnseen =
      (api.FPDFAnnot_GetFlags(annotation) & UNSEEN_FLAGS) !== 0 || Math.abs((right - left) * (top - bottom)) < 4;
    const entry = (key: string): string => pdfium.text(api.FPDFAnnot_GetStringValue, annotation, key);
    const ofField = (get: typeof api.FPDFAnnot_GetFormFieldValue): string =>
      type === WIDGET ? pdfium.text(get, form, annotation) : '';
    const action = type === LINK ? api.FPDFLink_GetAction(api.FPDFAnnot_GetLink(annotation)) : 0;
    const address = action ? textOf(pdfium.bytes(api.FPDFAction_GetURIPath, file, action)) : '';
    if (type === ATTACHMENT) attach(open, api.FPDFAnnot_GetFileAttachment(annotation));
    const value = ofField(api.FPDFAnnot_GetFormFieldValue) || entry('V');
    const hiding = isUnseen ? 'display' : 'aside';
    const found = [
      ...placed([value && `${ofField(api.FPDFAnnot_GetFormFieldName) || 'Field'}: ${value}`], 'field', 'form', hiding),
      ...placed(type === POPUP ? [] : [entry('Contents'), ...proseInMarkup(entry('RC'))], 'note', 'annotation', hiding),
      ...placed(
        [ofField(api.FPDFAnnot_GetFormFieldAlternateName), ...['T', 'Subj', 'DV'].map(entry)].filter(isProse),
        'attribute',
        'annotation[title]',
      ),
      ...placed(proseInAddress(address), 'link', 'link'),
    ];
    api.FPDFPage_CloseAnnot(annotation);
    return found.map((passage) => ({ ...passage, box: [left, bottom, right, top] as Box }));
  });
}

/** The descriptions that a tagged page gives a screen reader. */
export function descriptionsOn({ pdfium }: OpenPdf, page: number): Placed[] {
  const { api } = pdfium;
  const tree = api.FPDF_StructTree_GetForPage(page);
  const elements = walked(listOf(api.FPDF_StructTree_CountChildren, api.FPDF_StructTree_GetChildAtIndex, tree), (of) =>
    listOf(api.FPDF_StructElement_CountChildren, api.FPDF_StructElement_GetChildAtIndex, of),
  );
  const getters = [api.FPDF_StructElement_GetAltText, api.FPDF_StructElement_GetActualText];
  const texts = [...elements].flatMap((element) => getters.map((get) => pdfium.text(get, element)));
  api.FPDF_StructTree_Close(tree);
  return placed(texts.filter(isProse), 'attribute', 'figure[alt]');
}

export function extrasOf(open: OpenPdf, bytes: Uint8Array): Placed[] {
  const { pdfium, file } = open;
  const { api } = pdfium;
  for (const handle of listOf(api.FPDFDoc_GetAttachmentCount, api.FPDFDoc_GetAttachment, file)) attach(open, handle);
  const bookmarks = walked([api.FPDFBookmark_GetFirstChild(file, 0)], (bookmark) => [
    api.FPDFBookmark_GetFirstChild(file, bookmark),
    api.FPDFBookmark_GetNextSibling(file, bookmark),
  ]);
  const titles = [...bookmarks].map((bookmark) => pdfium.text(api.FPDFBookmark_GetTitle, bookmark));
  const properties = upTo(api.EPDF_GetMetaKeyCount(file, false)).flatMap((index) => {
    const key = textOf(pdfium.bytes(api.EPDF_GetMetaKeyName, file, index, false));
    return placed([pdfium.text(api.FPDF_GetMetaText, file, key)].filter(isProse), 'property', key.slice(0, 40));
  });
  const scripts = listOf(api.FPDFDoc_GetJavaScriptActionCount, api.FPDFDoc_GetJavaScriptAction, file).flatMap(
    (action) => [...proseInCode(pdfium.text(api.FPDFJavaScriptAction_GetScript, action))],
  );
  const forms = upTo(api.FPDF_GetXFAPacketCount(file)).map((index) =>
    textOf(pdfium.bytes(pdfium.sized(api.FPDF_GetXFAPacketContent), file, index)),
  );
  return [
    ...placed(titles.filter(isProse), 'bookmark', 'bookmark', 'aside'),
    ...properties,
    ...xmpPacketsIn(bytes).flatMap((xml) => proseInXml(xml, { channel: 'property', where: 'XMP', hiding: 'markup' })),
    ...forms.flatMap((xml) => proseInXml(xml, { channel: 'field', where: 'XFA form', hiding: 'aside' })),
    ...placed(scripts, 'script', 'script'),
  ];
}

/** PDFium has no call for them. They are made to be found by searching a file's bytes. */
function xmpPacketsIn(bytes: Uint8Array): string[] {
  const starts = new TextDecoder().decode(bytes).split('<rdf:RDF').slice(1);
  return [...new Set(starts.map((rest) => `<rdf:RDF${rest.slice(0, Math.max(0, rest.indexOf('</rdf:RDF>')))}`))];
}

function attach({ pdfium, allowance, attachments }: OpenPdf, attachment: number): void {
  const { api } = pdfium;
  if (attachment === 0) return;
  const fill = pdfium.sized(api.FPDFAttachment_GetFile);
  allowance.spend(fill(attachment, 0, 0));
  attachments.push({
    bytes: pdfium.bytes(fill, attachment),
    name: pdfium.text(api.FPDFAttachment_GetName, attachment),
  });
}

/** Each handle once, since a file may link them in a ring. */
function walked(first: number[], nextTo: (handle: number) => number[]): Set<number> {
  const handles = new Set(first.filter(Boolean));
  for (const handle of handles)
    if (handles.size < MAX_NODES) for (const next of nextTo(handle)) if (next) handles.add(next);
  return handles;
}

function placed(
  texts: Iterable<string>,
  channel: Passage['channel'],
  where: string,
  hiding: Passage['hiding'] = 'markup',
): Placed[] {
  return [...new Set(texts)].filter(Boolean).map((text) => ({ text, channel, where, hiding, isApart: true }));
}

function isProse(text: string): boolean {
  return mayHoldProse(text);
}
