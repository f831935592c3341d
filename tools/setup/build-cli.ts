import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, join, relative, sep } from 'node:path';
import { crc32 } from 'node:zlib';
import { build } from 'esbuild';
import { CHECKSUMS_FILE } from '../../src/screener/model-files';
import { declarations } from './declarations';
import { LICENCES_FILE, licencesOf } from './licences';
import { modelFiles } from './model-files';

// The folder is all that the package ships, so it holds its own rules and models and needs no dependency.
const OUT = '.output/cli';

rmSync(OUT, { recursive: true, force: true });
const { metafile } = await build({
  metafile: true,
  entryPoints: { main: 'src/cli/main.ts', index: 'src/screener/index.ts', thread: 'src/screener/thread.ts' },
  outdir: OUT,
  bundle: true,
  splitting: true,
  minify: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  // A package's UMD build hides its own imports from the bundler.
  mainFields: ['module', 'main'],
  // Only this build of the runtime can start threads in Node.
  alias: { 'onnxruntime-web/wasm': 'onnxruntime-web' },
  plugins: [
    {
      // Two thirds of zod are translations, which each hook call would parse.
      name: 'english-only',
      setup: (bundler) =>
        bundler.onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({ contents: 'export {}' })),
    },
  ],
  // Commander is CommonJS, and needs `require` for Node's own modules.
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
});
await build({
  entryPoints: ['src/cli/hook/pi-extension.ts'],
  outdir: OUT,
  bundle: true,
  format: 'esm',
  platform: 'node',
});
writeFileSync(join(OUT, 'index.d.ts'), declarations());
writeFileSync(join(OUT, LICENCES_FILE), licencesOf(Object.keys(metafile.inputs)));
cpSync(
  createRequire(import.meta.url).resolve('onnxruntime-web/ort-wasm-simd-threaded.mjs'),
  join(OUT, 'runtime-thread.mjs'),
);
cpSync('rules', join(OUT, 'rules'), { recursive: true });
// The extension's model files are the same, and are put beside it when it is written out.
cpSync('.output/chrome-mv3', join(OUT, 'extension'), {
  recursive: true,
  filter: (path) => basename(path) !== 'models',
});
cpSync('public/models', join(OUT, 'models'), { recursive: true });
for (const [path, source] of await modelFiles()) cpSync(source, join(OUT, 'models', path));
const checksums = readdirSync(join(OUT, 'models'), { recursive: true, withFileTypes: true })
  .filter((entry) => entry.isFile())
  .map(({ parentPath, name }) => join(parentPath, name))
  .map((file) => [relative(join(OUT, 'models'), file).replaceAll(sep, '/'), crc32(readFileSync(file))]);
writeFileSync(join(OUT, CHECKSUMS_FILE), JSON.stringify(Object.fromEntries(checksums)));
