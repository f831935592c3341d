import { toOffscreenSchema } from '../schema/protocol';

/** Writes the worker's copies. `navigator.clipboard` needs a focus that an offscreen document never has. */
export function serveClipboard(): void {
  chrome.runtime.onMessage.addListener((message, sender, respond) => {
    const request = toOffscreenSchema.safeParse(message).data;
    // Content scripts reach this listener too.
    if (!request || sender.tab) return;
    const write = (event: ClipboardEvent): void => {
      event.clipboardData?.setData('text/plain', request.text);
      event.preventDefault();
    };
    document.addEventListener('copy', write, { once: true });
    respond(document.execCommand('copy'));
  });
}
