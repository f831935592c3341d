import { defineUnlistedScript } from 'wxt/utils/define-unlisted-script';
import { watchDoors } from '../src/content/agent/doors';

export default defineUnlistedScript({ globalName: false, main: watchDoors });
