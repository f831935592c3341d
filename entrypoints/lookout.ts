import { defineUnlistedScript } from 'wxt/utils/define-unlisted-script';
import { postLookout } from '../src/content/agent/lookout';

export default defineUnlistedScript(postLookout);
