import type { Batch, Handlers, ToContent, ToContentReplies } from '../../schema/protocol';
import { loadPart } from '../parts';
import { sendToWorker, tellWorker } from '../worker-link';
import type { PdfReading } from './reader';

/** Answers for a document that is the browser's PDF viewer. Nothing in the viewer can be read, marked or blanked. */
export function viewerHandlers(): Handlers<ToContent, ToContentReplies> {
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
    standBy: () => sendToWorker({ type: 'standBy' }).then(() => true, report),
    passages: () => reading?.source?.passages ?? [],
    withheld: () => [],
    excerpt: ({ scope }) =>
      scope === 'page' && reading?.source
        ? { ...reading.source, markdown: reading.text?.trimEnd() ?? '', frames: 0, editedFields: 0, focused: true }
        : undefined,
    clipboardUse: () => 'unused',
    image: ({ passage }) => reading?.imageOf?.(passage),
    notice: () => false,
    retractNotice: () => true,
    shield: () => true,
    clipboard: () => true,
    reveal: () => false,
  };
}

function batchOf({ source, refusal }: PdfReading = {}): Batch {
  return { passages: [], gaps: [], ...source, extent: 'whole', childFrames: 0, opaque: refusal };
}
