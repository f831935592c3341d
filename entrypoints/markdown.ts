import { defineUnlistedScript } from 'wxt/utils/define-unlisted-script';
import { shared } from '../src/content/shared';
import { toMarkdown } from '../src/sources/page/copy/markdown';
import { symbolsOf } from '../src/sources/page/copy/symbols';

export default defineUnlistedScript(() => void Object.assign(shared, { markdown: { toMarkdown, symbolsOf } }));
