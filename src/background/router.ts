import { browser } from 'wxt/browser';
import { type FromContent, type FromUi, fromContentSchema, fromUiSchema } from '../schema/messages';
import { hostOf } from '../text/sites';
import { markUnread, noteFates, receiveBatch, type Sender } from './batches';
import { checkReply, contextCheckView, stepContextCheck } from './context-check';
import { copyWithScreening, releaseCopy, screenOrdinaryCopy } from './copy';
import { tell } from './frames';
import { hiddenText } from './hidden-text';
import { clearHistory, readHistory } from './history';
import { jobState, runJob, stopJob } from './jobs';
import { dismiss, exportConfig, importConfig, optionsView, saveRules, treatSite, tryRules } from './options';
import { screenPaste } from './pastes';
import { screenText, statusFor } from './popup';
import { canaryState, pullCanary, testCanary } from './set-up';
import { firstOrder } from './shield';
import { changeKey, changeSettings } from './storage';
import { awaitModels } from './tab-models';
import { liftGate, refresh, rescreen, setShield } from './tabs';

const NO_TAB = -1;

type Handlers = { [M in FromUi as M['type']]: (message: M) => Promise<unknown> | unknown };

/** Only our own pages can send these, so only the operator lifts a gate or a shield, or changes a setting. */
const FROM_UI: Handlers = {
  status: ({ tabId }) => statusFor(tabId),
  rescreen: ({ tabId }) => rescreen(tabId, { byOperator: true }),
  async hiddenText({ tabId }) {
    const status = await refresh(tabId);
    return hiddenText(tabId, status?.kind === 'screened' ? status.report.findings : []);
  },
  reveal: async (message) => (await tell(message.tabId, { frameId: message.frame }, message)) === true,
  copy: ({ tabId, scope }) => copyWithScreening({ tabId, frameId: 0, inPopup: true }, { scope }),
  release: ({ tabId, how }) => releaseCopy({ tabId, frameId: 0, inPopup: true }, how),
  screenText: ({ tabId, text }) => screenText(tabId, text),
  job: ({ tabId, kind }) => jobState(tabId, kind),
  stop: ({ tabId, kind }) => stopJob(tabId, kind),

  liftGate: ({ tabId }) => liftGate(tabId),
  shield: ({ tabId, on }) => setShield(tabId, on),
  async dismiss({ tabId, findings }) {
    const tab = await browser.tabs.get(tabId);
    await dismiss(findings, tab);
    await rescreen(tabId, { mayLiftGate: true });
  },
  treatSite: async ({ tabId, as }) => treatSite(hostOf((await browser.tabs.get(tabId)).url), as),
  contextCheck: contextCheckView,
  startContextCheck: ({ tabId }) =>
    copyWithScreening({ tabId, frameId: 0, inPopup: true }, { scope: 'either', checksContext: true }),
  stepContextCheck: ({ step }) => stepContextCheck(step),
  checkReply: ({ reply }) => checkReply(reply),

  canaryState,
  pull: () => runJob(NO_TAB, 'set-up', pullCanary),
  selfTest: () => runJob(NO_TAB, 'set-up', testCanary),

  options: optionsView,
  changeSettings: ({ changes }) => changeSettings(() => changes),
  saveKey: ({ key }) => changeKey(key),
  saveRules: ({ files }) => saveRules(files),
  tryRules: ({ files, text }) => tryRules(files, text),
  export: exportConfig,
  import: ({ name, text }) => importConfig(name, text),
  history: readHistory,
  clearHistory,
};

/** A content script speaks for its own document only. The rest needs one of our own pages. */
export async function route(message: unknown, sender: chrome.runtime.MessageSender): Promise<unknown> {
  if (sender.id !== browser.runtime.id) throw new Error('The message came from another extension.');
  if (sender.origin === location.origin) {
    const request = fromUiSchema.parse(message);
    return FROM_UI[request.type](request as never);
  }
  const { tab, frameId, documentId, url = '' } = sender;
  if (tab?.id === undefined || frameId === undefined || !documentId)
    throw new Error('The message came from no document.');
  // The tab's address may already be that of the next page. A top frame's own is not.
  const topAddress = frameId === 0 ? url : tab.url;
  return fromContent(fromContentSchema.parse(message), {
    tabId: tab.id,
    frameId,
    documentId,
    isBlob: url.startsWith('blob:'),
    topAddress,
  });
}

function fromContent(message: FromContent, sender: Sender): unknown {
  const origin = { ...sender, inPopup: false };
  switch (message.type) {
    case 'batch':
      return receiveBatch(sender, message.batch);
    case 'firstLook':
      return firstOrder(sender.topAddress, message.places);
    case 'unread':
      return markUnread(sender);
    case 'standBy':
      return awaitModels(sender.tabId).then(() => void refresh(sender.tabId));
    case 'fates':
      return noteFates(sender, message.fates);
    case 'release':
      return releaseCopy(origin, message.how);
    case 'copied':
      return screenOrdinaryCopy(origin, message.text, message.wasCancelled);
    case 'pasted':
      return screenPaste(sender.tabId, message);
    case 'job':
      return jobState(sender.tabId, 'excerpt');
    case 'stop':
      return stopJob(sender.tabId, 'excerpt');
  }
}
