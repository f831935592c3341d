import { defineUnlistedScript } from 'wxt/utils/define-unlisted-script';
import { createQuickScreener } from '../src/content/clipboard/quick-screener';
import { shared } from '../src/content/shared';

export default defineUnlistedScript(() => void Object.assign(shared, { createQuickScreener }));
