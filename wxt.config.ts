import { resolve } from 'node:path';
import { defineConfig } from 'wxt';
import { LICENCES_FILE, licencesOf } from './tools/setup/licences';
import { firstPassModule, modelFiles } from './tools/setup/model-files';
import { policySchema } from './tools/setup/policy-schema';

const files = modelFiles();
const bundled = new Set<string>();
const icons = Object.fromEntries([16, 32, 48, 128].map((size) => [size, `icons/${size}.png`]));

const FIRST_PASS = 'virtual:first-pass';
// Before 140, local storage cannot be closed to content scripts.
const CHROME = { minimum_chrome_version: '140', storage: { managed_schema: 'policy.json' } };
const FIREFOX = {
  browser_specific_settings: {
    gecko: {
      id: '{7c1f0c6e-5d0b-4b43-9a55-3e8f6f1ca4a7}',
      strict_min_version: '153.0',
      // Mozilla counts whatever leaves the browser: page text for the operator's model, and their key for a remote one.
      data_collection_permissions: { required: ['websiteContent', 'authenticationInfo'] },
    },
  },
};

export default defineConfig({
  imports: false,
  modules: ['@wxt-dev/webextension-polyfill'],
  manifestVersion: 3,
  zip: { excludeSources: ['test-results/**', 'tests/**', '**/__pycache__/**', '**/*.tgz'] },
  manifest: ({ browser }) => ({
    name: 'Page Canary',
    ...(browser === 'firefox' ? FIREFOX : CHROME),
    icons,
    action: { default_icon: icons, ...(browser === 'firefox' && { default_area: 'navbar' }) },
    permissions: [
      'clipboardWrite',
      'contextMenus',
      'declarativeNetRequestWithHostAccess',
      ...(browser === 'firefox' ? [] : ['offscreen']),
      'scripting',
      'storage',
      'webNavigation',
      'webRequest',
    ],
    content_scripts: [
      {
        js: ['bootstrap.js'],
        matches: ['<all_urls>'],
        all_frames: true,
        match_about_blank: true,
        match_origin_as_fallback: true,
        run_at: 'document_start',
      },
    ],
    host_permissions: ['<all_urls>'],
    commands: {
      copy: {
        description: 'Copy the selection, or the page, with screening',
        suggested_key: { default: 'Alt+Shift+S' },
      },
    },
    content_security_policy: { extension_pages: "script-src 'self' 'wasm-unsafe-eval'; object-src 'self'" },
  }),
  vite: async () => ({
    define: { HAS_EMBEDDER: (await files).has('embedder/model.onnx.gz') },
    // Nothing is fetched over a network, so the size of a chunk costs nothing.
    build: { chunkSizeWarningLimit: 1000 },
    // Both libraries are handed their code from models/. Left to find it beside them, Vite would ship second copies.
    resolve: {
      alias: [{ find: /^(?:ort-wasm-simd-threaded|pdfium)\.wasm$/, replacement: resolve('tools/setup/unused.wasm') }],
    },
    plugins: [
      {
        name: 'note-bundled-modules',
        renderChunk(_code, { moduleIds }) {
          for (const id of moduleIds) bundled.add(id);
        },
      },
      {
        name: 'first-pass',
        resolveId: (id) => (id === FIRST_PASS ? `\0${id}` : undefined),
        load: (id) => (id === `\0${FIRST_PASS}` ? firstPassModule() : undefined),
      },
    ],
  }),
  hooks: {
    'build:publicAssets': async (_wxt, assets) => {
      assets.push({ contents: JSON.stringify(policySchema()), relativeDest: 'policy.json' });
      assets.push({ contents: licencesOf(bundled), relativeDest: LICENCES_FILE });
      for (const [path, absoluteSrc] of await files) assets.push({ absoluteSrc, relativeDest: `models/${path}` });
    },
  },
});
