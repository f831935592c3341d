import { defineUnlistedScript } from 'wxt/utils/define-unlisted-script';
import { bootstrap } from '../src/content/bootstrap';

// wxt.config.ts lists it. As a content script of WXT's, it would be three times the size.
export default defineUnlistedScript({ globalName: false, main: bootstrap });
