import type { Batch, Handlers, ToContent, ToContentReplies } from '../../schema/protocol';
import { excerptOf } from '../../sources/text';
import { loadPart } from '../shared';
import { sendToWorker, tellWorker } from '../worker-link';
import type { PdfReading } from './reader';

/** Answers for a document that is the browser's PDF viewer. Nothing in the viewer can be read, marked or blanked. */
export function viewerHandlers(): Partial<Handlers<ToContent, ToContentReplies>> {
  let reading: PdfReading | undefined;
  let isBusy = false;
  const report = (): true => {
    if (isBusy) return true;
    isBusy = true;
    void readAndSend()
      .catch(() => tellWorker({ type: 'batch', batch: batchOf({ refusal: 'pdf-damaged' }) }))
      .finally(() => (isBusy = false));
    return true;
  };
  const readAndSend = async (): Promise<void> => {
    const job = reading?.source ? undefined : await sendToWorker({ type: 'pdf' });
    if (job) reading = await (await loadPart('pdf'))(job);
    await sendToWorker({ type: 'batch', batch: { ...batchOf(reading), isFixed: true } });
  };
  report();
  addEventListener('pageshow', ({ persisted }) => persisted && report());
  return {
    ping: () => true,
    report,
    reread: report,
    standBy: () => sendToWorker({ type: 'standBy' }).catch(report),
    passages: () => reading?.source?.passages ?? [],
    excerpt: ({ scope }) =>
      scope === 'page' && reading?.source ? excerptOf(reading.text?.trimEnd() ?? '', reading.source) : undefined,
    image: ({ passage }) => reading?.imageOf?.(passage),
  };
}

function batchOf({ source, refusal }: PdfReading = {}): Batch {
  return { passages: [], gaps: [], ...source, extent: 'whole', childFrames: 0, opaque: refusal };
}
