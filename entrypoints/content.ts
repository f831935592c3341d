import { defineContentScript } from 'wxt/utils/define-content-script';
import { startContent } from '../src/content/start';

export default defineContentScript({
  matches: ['<all_urls>'],
  allFrames: true,
  matchAboutBlank: true,
  matchOriginAsFallback: true,
  runAt: 'document_start',
  noScriptStartedPostMessage: true,
  main: startContent,
});
