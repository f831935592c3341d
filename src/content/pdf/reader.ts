import { fromBase64 } from '@exodus/bytes/base64.js';
import { MAX_FILE_BYTES } from '../../schema/limits';
import type { Batch, PdfJob } from '../../schema/protocol';
import type { Source } from '../../schema/source';
import { Unreadable } from '../../sources/documents/document';
import { readFile } from '../../sources/file';
import { placeAsImage } from '../../sources/page/pdf-image';

export type PdfReading = Partial<{
  source: Source;
  /** What a person sees of it. */
  text: string;
  imageOf(passage: number): string | undefined;
  refusal: Batch['opaque'];
}>;

/** Fetches a tab's PDF or mail again and reads it. This runs in the page's own process, with its cookies and its cache. */
export async function readPdfAgain({ refetch, code, file }: PdfJob): Promise<PdfReading> {
  if (refetch === 'never') return { refusal: 'pdf-posted' };
  if (file === '') return { refusal: 'pdf-too-large' };
  const response = file
    ? new Response(fromBase64(file) as BodyInit)
    : await fetch(
        location.href,
        refetch === 'safe' ? { cache: 'force-cache' } : { cache: 'only-if-cached', mode: 'same-origin' },
      ).catch(() => undefined);
  if (Number(response?.headers.get('content-length')) > MAX_FILE_BYTES) return { refusal: 'pdf-too-large' };
  const bytes = new Uint8Array((response?.ok && (await response.arrayBuffer().catch(() => undefined))) || []);
  // A link that works once gives a page of excuses the second time, which must not be screened in its place.
  if (!file && !new TextDecoder().decode(bytes.subarray(0, 1024)).includes('%PDF-')) return { refusal: 'pdf-gone' };
  try {
    const read = await readFile(
      { bytes, name: document.contentType === 'application/pdf' ? 'tab.pdf' : 'tab.eml' },
      () => WebAssembly.compile(fromBase64(code) as BufferSource),
    );
    return { source: read.source, text: read.text, imageOf: (passage) => placeAsImage(read, passage) };
  } catch (error) {
    return { refusal: error instanceof Unreadable && error.reason === 'too-large' ? 'pdf-too-large' : 'pdf-damaged' };
  }
}
