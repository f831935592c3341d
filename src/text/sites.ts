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
];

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
