import { defineUnlistedScript } from 'wxt/utils/define-unlisted-script';
import { shared } from '../src/content/shared';
import { toMarkdown } from '../src/sources/page/markdown';

export default defineUnlistedScript(() => void Object.assign(shared, { markdown: toMarkdown }));
