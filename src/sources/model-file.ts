/** Reads a file of the extension's `models` folder. One that ends in `.gz` comes inflated. */
export async function readModelFile(path: string): Promise<Uint8Array<ArrayBuffer>> {
  const response = await fetch(`/models/${path}`).catch(() => undefined);
  if (!response?.ok) throw new Error(`The model file ${path} is missing. Install the extension again.`);
  const body = path.endsWith('.gz') ? response.body?.pipeThrough(new DecompressionStream('gzip')) : response.body;
  return new Response(body).bytes();
}
