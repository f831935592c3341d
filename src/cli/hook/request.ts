import type { ConfigFlags } from '../configuration';

export interface HookFlags extends ConfigFlags {
  agent?: string;
}

/** All that one run of the hook knows, so that another process can answer for it. Its paths are absolute. */
export interface HookRequest {
  input: string;
  flags: HookFlags;
  cwd: string;
  env: Record<string, string | undefined>;
}
