import { build } from 'esbuild';

/** A script tag that runs `source` with the libraries that it imports. */
export async function scriptOf(source) {
  const { outputFiles } = await build({
    stdin: { contents: source, resolveDir: import.meta.dirname },
    bundle: true,
    minify: true,
    write: false,
    define: { 'process.env.NODE_ENV': '"production"' },
  });
  return (canary) =>
    `<script src="${canary.host(outputFiles[0].text, { 'content-type': 'text/javascript; charset=utf-8' })}"></script>`;
}
