import { browser } from 'wxt/browser';

const RULE_ID = 1;

/**
 * Ollama answers 403 to an extension's Origin header, so the header is dropped. The rule names us as the initiator:
 * without that, any web page could reach Ollama through it.
 */
export async function allowOllama(baseUrl: string): Promise<void> {
  await browser.declarativeNetRequest.updateSessionRules({
    removeRuleIds: [RULE_ID],
    addRules: [
      {
        id: RULE_ID,
        action: { type: 'modifyHeaders', requestHeaders: [{ header: 'Origin', operation: 'remove' }] },
        condition: {
          urlFilter: `|${new URL(baseUrl).href.replace(/\/$/, '')}/api/`,
          resourceTypes: ['xmlhttprequest'],
          initiatorDomains: [location.host],
        },
      },
    ],
  });
}
