import { create, markAsOurs } from '../notices/overlay';

const DELAY_FRAME = Symbol.for('page-canary load delay');

/**
 * Keeps this document from firing `load`, which browser agents wait for: a frame whose document is open delays its
 * parent's (https://html.spec.whatwg.org/#delay-the-load-event). Gives the function that ends the delay, or nothing in a sandboxed page, whose frames we cannot open.
 */
export function delayLoad(): (() => void) | undefined {
  const parent = document.head ?? document.documentElement;
  if (!parent || document.readyState === 'complete') return undefined;
  const host = markAsOurs(create('div'));
  const frame = Object.assign(create('iframe') as HTMLIFrameElement, { [DELAY_FRAME]: true });
  host.hidden = true;
  host.attachShadow({ mode: 'closed' }).append(frame);
  parent.append(host);
  const opened = frame.contentDocument?.open();
  const resume = (): void => {
    opened?.close();
    host.remove();
  };
  if (!opened) resume();
  return opened && resume;
}

/** Whether this document is the empty one that delays its parent. */
export function isDelayFrame(): boolean {
  return window !== top && frameElement !== null && DELAY_FRAME in frameElement;
}
