import { defineUnlistedScript } from 'wxt/utils/define-unlisted-script';
import { readPdfAgain } from '../src/content/pdf/reader';
import { shared } from '../src/content/shared';

export default defineUnlistedScript(() => void Object.assign(shared, { pdf: readPdfAgain }));
