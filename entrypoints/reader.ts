import { defineUnlistedScript } from 'wxt/utils/define-unlisted-script';
import { startReader } from '../src/content/start';

export default defineUnlistedScript(startReader);
