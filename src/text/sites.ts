/** Chats with an agent. They show the person's own prompts, so they are guarded where text enters, and not shielded. */
export const AGENT_SITES = [
  'chatgpt.com',
  'chat.openai.com',
  'claude.ai',
  'gemini.google.com',
  'copilot.microsoft.com',
  'copilot.com',
  'copilot.cloud.microsoft',
  'm365.cloud.microsoft',
  'perplexity.ai',
  'chat.deepseek.com',
  'grok.com',
  'chat.mistral.ai',
  'meta.ai',
  'chat.qwen.ai',
  'chat.qwenlm.ai',
  'aistudio.google.com',
  'notebooklm.google.com',
];

/** Whether an address on an agent's site is that of a conversation or a page that someone has published. */
export function isShared(address: string | undefined): boolean {
  return /^\/(?:u\/\d+\/|[\w-]+\/)?(?:share[sd]?|s|public|page|@[^/]+)\/./i.test(
    URL.parse(address ?? '')?.pathname ?? '',
  );
}

export function hostOf(address: string | undefined): string {
  return URL.parse(address ?? '')?.hostname.replace(/\.$/, '') ?? '';
}

/** A site covers its subdomains. */
export function covers(site: string, host: string): boolean {
  return host === site || host.endsWith(`.${site}`);
}

/** Names an address for a person, and says nothing of its path. */
export function siteOf(address = ''): string {
  const url = URL.parse(address);
  return url?.protocol === 'file:' ? 'a local file' : (url?.host ?? '');
}
