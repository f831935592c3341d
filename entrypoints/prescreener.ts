import { defineUnlistedScript } from 'wxt/utils/define-unlisted-script';
import { installPrescreener } from '../src/content/agent/prescreener';

export default defineUnlistedScript(installPrescreener);
