import { defineUnlistedScript } from 'wxt/utils/define-unlisted-script';
import { providePart } from '../src/content/parts';
import { readPdfAgain } from '../src/content/pdf/reader';

export default defineUnlistedScript(() => providePart('pdf', readPdfAgain));
