import { lazily } from '../../models/lazily';
import type { Source } from '../../schema/source';
import { loadPart } from '../shared';
import { sendToWorker } from '../worker-link';

/** Below the ids of the response headers, which count down from -1. */
const FIRST_ID = -1000;

/** The browser shows one part of a saved mail. This is all of it, attachments included. Other documents give nothing. */
export const wholeMail = lazily(async (): Promise<Source> => {
  if (!/^file:[^?#]*\.eml(?:$|[?#])/i.test(location.href)) return { passages: [], gaps: [] };
  const job = await sendToWorker({ type: 'pdf' });
  const source = job && (await (await loadPart('pdf'))(job)).source;
  if (!source) return { passages: [], gaps: [{ code: 'damaged' }] };
  return { ...source, passages: source.passages.map((passage) => ({ ...passage, id: FIRST_ID - passage.id })) };
});
