import { defineUnlistedScript } from 'wxt/utils/define-unlisted-script';
import { readPdfAgain } from '../src/content/pdf/reader';
import { PDF_READER } from '../src/content/pdf/viewer';

export default defineUnlistedScript(() => void Object.assign(globalThis, { [PDF_READER]: readPdfAgain }));
