import { decodeBytes, MAX_CONFIG_BYTES, refuseMisread } from '../../text/files';

export async function textOf(file: File): Promise<string> {
  if (file.size > MAX_CONFIG_BYTES)
    throw new Error(`${file.name} is over ${MAX_CONFIG_BYTES / 1e6} MB. Check that it is the right file.`);
  return refuseMisread(decodeBytes(new Uint8Array(await file.arrayBuffer()), file.name).text, file.name);
}

export function download(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
