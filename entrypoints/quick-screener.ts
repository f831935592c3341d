import { defineUnlistedScript } from 'wxt/utils/define-unlisted-script';
import { createQuickScreener } from '../src/content/clipboard/quick-screener';

// The content script shares this global object; the page does not.
export default defineUnlistedScript(
  () => void Object.assign(globalThis, { [Symbol.for('page-canary quick screener')]: createQuickScreener }),
);
