import { defineUnlistedScript } from 'wxt/utils/define-unlisted-script';
import { providePart } from '../src/content/parts';
import { toMarkdown } from '../src/sources/page/markdown';

export default defineUnlistedScript(() => providePart('markdown', toMarkdown));
