import { toBase64 } from '@exodus/bytes/base64.js';
import type { PdfJob } from '../../schema/protocol';
import { siteRulesFor } from '../protection/site-mode';
import { currentSettings, HOST } from '../screener';
import { dispatchFrom, type Sender } from './batches';

/** A message holds 64 MiB. */
const MAX_LOCAL_BYTES = 40_000_000;

/** Gives the viewer's document PDFium, and says whether its file may be asked for again. */
export async function pdfJobFor(sender: Sender): Promise<PdfJob | undefined> {
  const { documentId, url, topAddress } = sender;
  if (siteRulesFor(topAddress, await currentSettings()).siteMode === 'paused') return undefined;
  const [{ tab }, code, file] = await Promise.all([
    dispatchFrom(sender, { type: 'changing', isLarge: true }),
    HOST.readModelFile('pdfium.wasm.gz'),
    url.startsWith('file:') ? localFile(url) : undefined,
  ]);
  const method = /^https?:/.test(url) ? tab.responses[documentId]?.pdfMethod : 'GET';
  return { refetch: method === 'GET' ? 'safe' : method ? 'never' : 'cached', code: toBase64(code), file };
}

async function localFile(url: string): Promise<string | undefined> {
  const file = await fetch(url).then(
    (response) => response.blob(),
    () => undefined,
  );
  return file && (file.size <= MAX_LOCAL_BYTES ? toBase64(new Uint8Array(await file.arrayBuffer())) : '');
}
