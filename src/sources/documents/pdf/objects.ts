import { type Box, listOf, type Pdfium } from './pdfium';

const [TEXT, IMAGE, FORM] = [1, 3, 5];

/** Something that a page draws. */
export interface Drawn {
  handle: number;
  /** Later ones are drawn over earlier ones. */
  order: number;
  /** For what lies inside a form, that of the whole form. */
  bounds: Box;
  isImage: boolean;
  isClipped: boolean;
  /** It is in a layer, which may be switched off. */
  isOptional: boolean;
}

export interface Objects {
  texts: Map<number, Drawn>;
  graphics: Drawn[];
}

export function objectsOf(pdfium: Pdfium, page: number): Objects {
  const { api } = pdfium;
  const objects: Objects = { texts: new Map(), graphics: [] };
  let order = 0;
  const visit = (handle: number, form?: Drawn): void => {
    const type = api.FPDFPageObj_GetType(handle);
    const clip = api.FPDFPageObj_GetClipPath(handle);
    const drawn: Drawn = {
      handle,
      order: order++,
      bounds: form?.bounds ?? pdfium.numbers(Float32Array, 4, api.FPDFPageObj_GetBounds, handle),
      isImage: type === IMAGE,
      isClipped: form?.isClipped || (clip !== 0 && api.FPDFClipPath_CountPaths(clip) > 0),
      isOptional: form !== undefined || marksOf(pdfium, handle).includes('OC'),
    };
    if (type === TEXT) objects.texts.set(handle, drawn);
    else if (type !== FORM) objects.graphics.push(drawn);
    else
      for (const inner of listOf(api.FPDFFormObj_CountObjects, api.FPDFFormObj_GetObject, handle)) visit(inner, drawn);
  };
  for (const handle of listOf(api.FPDFPage_CountObjects, api.FPDFPage_GetObject, page)) visit(handle);
  return objects;
}

function marksOf(pdfium: Pdfium, handle: number): string[] {
  const { api } = pdfium;
  const marks = listOf(api.FPDFPageObj_CountMarks, api.FPDFPageObj_GetMark, handle);
  return marks.map((mark) => pdfium.text(pdfium.sized(api.FPDFPageObjMark_GetName), mark));
}
