import { build } from 'esbuild';

await build({
  entryPoints: ['src/cli/main.ts'],
  outfile: '.output/cli/main.js',
  bundle: true,
  minify: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  // Commander is CommonJS, and needs `require` for Node's own modules.
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
});
