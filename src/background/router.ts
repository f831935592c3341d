import { browser } from 'wxt/browser';
import { settingsFrom, withListChanges } from '../schema/config';
import {
  type FromContent,
  type FromContentReplies,
  type FromUi,
  fromContentSchema,
  fromUiSchema,
  type Handlers,
  type UiReplies,
} from '../schema/protocol';
import { hostOf } from '../text/sites';
import { requesterIn } from './copying/answers';
import { checkReply, contextCheckView, stepContextCheck } from './copying/context-check';
import { copyWithScreening, releaseCopy, screenOrdinaryCopy } from './copying/copy';
import { cleanPaste, screenPaste } from './copying/pastes';
import { jobState, runJob, stopJob } from './jobs';
import {
  dismiss,
  exportConfig,
  importConfig,
  optionsView,
  remoteHostsOf,
  saveRules,
  setSiteMode,
  tryRules,
} from './pages/options';
import { screenFile, screenText, showOnPage, statusFor, switchShield, withheldIn } from './pages/popup';
import { canaryState, pullCanary, testCanary } from './pages/set-up';
import { recordSuppressed } from './protection/agent-record';
import { clearHistory, readHistory } from './storage/history';
import { changeKey, changeSettings, resetSettings } from './storage/storage';
import { dispatchFrom, receiveBatch, type Sender } from './tabs/batches';
import { dispatch, refresh, rescreen } from './tabs/dispatch';
import { inject, tell } from './tabs/frames';
import { hiddenText } from './tabs/hidden-text';
import { awaitModels } from './tabs/language-models';
import { pdfJobFor } from './tabs/pdf';

const NO_TAB = -1;

/** Only our own pages can send these, so only the operator lifts a gate or a shield, or changes a setting. */
const FROM_UI: Handlers<FromUi, UiReplies> = {
  status: ({ tabId }) => statusFor(tabId),
  rescreen: ({ tabId }) => rescreen(tabId, 'request'),
  hiddenText: ({ tabId }) => hiddenText(tabId),
  withheld: ({ tabId }) => withheldIn(tabId),
  reveal: showOnPage,
  image: ({ tabId, frame, passage }) => tell(tabId, { frameId: frame }, { type: 'image', passage }),
  screenFile: ({ tabId, source }) => screenFile(tabId, source),
  copy: async (request) => copyWithScreening(await requesterIn(request.tabId, 'popup'), request),
  release: async ({ tabId, how }) => releaseCopy(await requesterIn(tabId, 'popup'), how),
  screenText: ({ tabId, text }) => screenText(tabId, text),
  job: ({ tabId, kind }) => jobState(tabId, kind),
  stop: ({ tabId, kind }) => stopJob(tabId, kind),

  liftGate: async ({ tabId }) => void (await dispatch(tabId, [{ type: 'gateLifted' }])),
  shield: ({ tabId, on }) => switchShield(tabId, on),
  async dismiss(request) {
    const { tabId } = request;
    await dismiss(request, tabId === undefined ? undefined : await chrome.tabs.get(tabId));
    if (tabId !== undefined) await rescreen(tabId, 'dismissal');
  },
  setSiteMode: async ({ tabId, as }) => setSiteMode(hostOf((await browser.tabs.get(tabId)).url), as),
  contextCheck: contextCheckView,
  stepContextCheck: ({ step }) => stepContextCheck(step),
  checkReply: ({ reply }) => checkReply(reply),

  canaryState,
  pull: () => runJob(NO_TAB, 'set-up', pullCanary),
  selfTest: () => runJob(NO_TAB, 'set-up', testCanary),

  options: optionsView,
  resetSettings: ({ keys }) => resetSettings(keys),
  remoteHosts: ({ changes }) => remoteHostsOf(settingsFrom(changes, 'Settings')),
  changeSettings: ({ changes, was = {} }) => changeSettings((current) => withListChanges(current, changes, was)),
  saveKey: ({ key }) => changeKey(key),
  saveRules: ({ files, replaces }) => saveRules(files, replaces),
  tryRules: ({ files, text }) => tryRules(files, text),
  export: exportConfig,
  import: ({ name, text, merge }) => importConfig(name, text, merge),
  history: readHistory,
  clearHistory,
};

const FROM_CONTENT: Handlers<FromContent, FromContentReplies, Sender> = {
  batch: ({ batch }, sender) => receiveBatch(sender, batch),
  changing: (_, sender) => void dispatchFrom(sender, { type: 'changing', isLarge: true }),
  failed: (_, sender) => void dispatchFrom(sender, { type: 'failed' }),
  load: async ({ part }, { tabId, documentId }) => void (await inject(tabId, { documentId }, [`${part}.js`])),
  pdf: (_, sender) => pdfJobFor(sender),
  standBy: (_, { tabId }) => awaitModels(tabId).then(() => void refresh(tabId)),
  cutStatuses: ({ cutStatuses }, sender) => void dispatchFrom(sender, { type: 'shielded', cutStatuses }),
  release: async ({ how }, { tabId, frameId }) => releaseCopy(await requesterIn(tabId, frameId), how),
  copied: async (copy, { tabId, frameId }) => screenOrdinaryCopy(await requesterIn(tabId, frameId), copy),
  pasted: (message, { tabId }) => screenPaste(tabId, message),
  suppressed: (message, sender) => void recordSuppressed(message, sender),
  clean: ({ text }) => cleanPaste(text),
  job: (_, { tabId }) => jobState(tabId, 'excerpt'),
  stop: (_, { tabId }) => stopJob(tabId, 'excerpt'),
};

/** A content script speaks for its own document only. The rest needs one of our own pages. */
export async function route(message: unknown, sender: chrome.runtime.MessageSender): Promise<unknown> {
  if (sender.id !== browser.runtime.id) throw new Error('The message came from another extension.');
  if (sender.origin === location.origin) {
    const request = fromUiSchema.parse(message);
    return FROM_UI[request.type](request as never);
  }
  const { tab, frameId, documentId, documentLifecycle = 'active', url = '' } = sender;
  if (tab?.id === undefined || frameId === undefined || !documentId)
    throw new Error('The message came from no document.');
  // A page on its way into the back/forward cache would pass for a frame of the next one, and never report again.
  if (documentLifecycle !== 'active') throw new Error('The message came from a page that the tab has left.');
  // The tab's address may already be that of the next page. A top frame's own is not.
  const topAddress = frameId === 0 ? url : tab.url;
  const request = fromContentSchema.parse(message);
  return FROM_CONTENT[request.type](request as never, { tabId: tab.id, frameId, documentId, url, topAddress });
}
