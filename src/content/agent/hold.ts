import { create, markAsOurs } from '../notices/overlay';

const HOLD = Symbol.for('page-canary hold');

/**
 * Keeps this document from firing `load`, which browser agents wait for: a frame whose document is open holds up its
 * parent. Gives the function that lets go, or nothing in a sandboxed page, whose frames we cannot open.
 */
export function holdLoad(): (() => void) | undefined {
  const parent = document.head ?? document.documentElement;
  if (!parent || document.readyState === 'complete') return undefined;
  const host = markAsOurs(create('div'));
  const frame = Object.assign(create('iframe') as HTMLIFrameElement, { [HOLD]: true });
  host.hidden = true;
  host.attachShadow({ mode: 'closed' }).append(frame);
  parent.append(host);
  const held = frame.contentDocument?.open();
  const letGo = (): void => {
    held?.close();
    host.remove();
  };
  if (!held) letGo();
  return held && letGo;
}

/** Whether this document is the empty one that holds its parent. */
export function isHoldingFrame(): boolean {
  return window !== top && frameElement !== null && HOLD in frameElement;
}
