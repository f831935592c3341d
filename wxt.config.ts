import { defineConfig } from 'wxt';
import { modelFiles } from './tools/setup/model-files';

const files = modelFiles();
const icons = Object.fromEntries([16, 32, 48, 128].map((size) => [size, `icons/${size}.png`]));

export default defineConfig({
  imports: false,
  modules: ['@wxt-dev/webextension-polyfill'],
  manifest: {
    name: 'Page Canary',
    minimum_chrome_version: '127',
    icons,
    action: { default_icon: icons },
    permissions: [
      'clipboardWrite',
      'contextMenus',
      'declarativeNetRequestWithHostAccess',
      'offscreen',
      'scripting',
      'storage',
      'webNavigation',
      'webRequest',
    ],
    host_permissions: ['<all_urls>'],
    commands: {
      copy: {
        description: 'Copy the selection, or the page, with screening',
        suggested_key: { default: 'Alt+Shift+S' },
      },
    },
    content_security_policy: { extension_pages: "script-src 'self' 'wasm-unsafe-eval'; object-src 'self'" },
  },
  vite: async () => ({
    define: { HAS_EMBEDDER: (await files).has('embedder/model.onnx') },
    plugins: [
      {
        // The runtime is handed its WASM from models/. Left alone, Vite would ship a second 14 MB copy.
        name: 'skip-runtime-wasm',
        enforce: 'pre',
        transform: (code, id) =>
          id.includes('onnxruntime-web')
            ? code.replaceAll(
                'new URL("ort-wasm-simd-threaded.wasm"',
                'new URL(/* @vite-ignore */ "/models/runtime.wasm"',
              )
            : undefined,
      },
    ],
  }),
  hooks: {
    'build:publicAssets': async (_wxt, assets) => {
      for (const [path, absoluteSrc] of await files) assets.push({ absoluteSrc, relativeDest: `models/${path}` });
    },
  },
});
