import { defineUnlistedScript } from 'wxt/utils/define-unlisted-script';
import { createKeywordEngine } from '../src/content/keyword-engine';

// The content script shares this global object; the page does not.
export default defineUnlistedScript(
  () => void Object.assign(globalThis, { [Symbol.for('page-canary engine')]: createKeywordEngine }),
);
