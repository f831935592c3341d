import type { Settings } from '../schema/settings';

/**
 * Ollama answers 403 to an extension's Origin header, so the header is dropped. The rules name us as the initiator:
 * without that, any web page could reach Ollama through them.
 */
export async function allowOllama({ base_url, llm_base_url }: Settings): Promise<void> {
  // Ollama may also be what answers at the LLM tier's address.
  const prefixes = [`${withoutSlash(base_url)}/api/`, ...(llm_base_url ? [`${withoutSlash(llm_base_url)}/`] : [])];
  await chrome.declarativeNetRequest.updateSessionRules({
    removeRuleIds: [1, 2],
    addRules: prefixes.map((prefix, index) => ({
      id: index + 1,
      action: { type: 'modifyHeaders', requestHeaders: [{ header: 'Origin', operation: 'remove' }] },
      condition: { urlFilter: `|${prefix}`, resourceTypes: ['xmlhttprequest'], initiatorDomains: [location.host] },
    })),
  });
}

function withoutSlash(address: string): string {
  return new URL(address).href.replace(/\/+$/, '');
}
