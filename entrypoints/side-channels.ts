import { defineUnlistedScript } from 'wxt/utils/define-unlisted-script';
import { interceptSideChannels } from '../src/content/agent/side-channels';

export default defineUnlistedScript({ globalName: false, main: interceptSideChannels });
