import { browser } from 'wxt/browser';
import { type FromContent, type FromUi, fromContentSchema, fromUiSchema } from '../schema/messages';
import type { UiReplies } from '../schema/views';
import { textPassages } from '../screen/screen';
import { copyWithScreening, releaseCopy } from './copy';
import { canaryState, screenPassages } from './engine';
import { tell } from './frames';
import { hiddenText } from './hidden-text';
import { recallCopy } from './own-copies';
import { changeSettings } from './storage';
import { siteOf, withTab } from './tab-store';
import { receiveBatch, refresh, rescreen, type Sender } from './tabs';

/** A content script speaks for its own document only. The rest needs one of our own pages. */
export async function route(message: unknown, sender: chrome.runtime.MessageSender): Promise<unknown> {
  if (sender.id !== browser.runtime.id) throw new Error('The message came from another extension.');
  if (sender.origin === location.origin) return fromUi(fromUiSchema.parse(message));
  const { tab, frameId, documentId } = sender;
  if (tab?.id === undefined || frameId === undefined || !documentId)
    throw new Error('The message came from no document.');
  return fromContent(fromContentSchema.parse(message), {
    tabId: tab.id,
    frameId,
    documentId,
    isBlob: /^blob:/.test(sender.url ?? ''),
  });
}

function fromContent(message: FromContent, sender: Sender): Promise<unknown> {
  return message.type === 'batch'
    ? receiveBatch(sender, message.batch)
    : releaseCopy({ ...sender, inPopup: false }, message.how);
}

async function fromUi(message: FromUi): Promise<unknown> {
  switch (message.type) {
    case 'status':
      return statusFor(message.tabId);
    case 'rescreen':
      return rescreen(message.tabId);
    case 'hiddenText': {
      const status = await refresh(message.tabId);
      return hiddenText(message.tabId, status?.kind === 'screened' ? status.report.findings : []);
    }
    case 'reveal':
      return (await tell(message.tabId, { frameId: message.frame }, message)) === true;
    case 'copy':
      return copyWithScreening({ tabId: message.tabId, frameId: 0, inPopup: true }, message.scope);
    case 'release':
      return releaseCopy({ tabId: message.tabId, frameId: 0, inPopup: true }, message.how);
    case 'screenText':
      return screenText(message.text);
    case 'canaryState':
      return canaryState();
    case 'useCanary':
      return changeSettings({ enable_canary: message.enabled });
  }
}

async function statusFor(tabId: number): Promise<UiReplies['status']> {
  const status = (await refresh(tabId)) ?? { kind: 'unscreened', reason: 'the tab has closed.' };
  return { status, site: await siteOf(tabId), answer: await withTab(tabId, ({ page }) => page.answer) };
}

async function screenText(text: string): Promise<UiReplies['screenText']> {
  const earlier = await recallCopy(text);
  if (earlier) return { report: earlier, ownCopy: true };
  return {
    report: await screenPassages(textPassages(text, 'pasted text'), { requested: true, withCanary: true }),
    ownCopy: false,
  };
}
