import type { Settings } from '../../schema/settings';
import type { Protection } from '../../schema/views';
import { AGENT_SITES, covers, hostOf, isShared } from '../../text/sites';

type SiteRules = Pick<Protection, 'siteMode' | 'isAgentSite' | 'isProtected'>;

/** A tab is treated by its top page's site, whatever frames it holds. */
export function siteRulesFor(address: string | undefined, settings: Settings): SiteRules {
  const host = hostOf(address);
  const isIn = (sites: readonly string[]): boolean => sites.some((site) => covers(site, host));
  const siteMode = isIn(settings.paused_sites) ? 'paused' : isIn(settings.trusted_sites) ? 'trusted' : 'usual';
  const isAgentSite = isIn(AGENT_SITES) || isIn(settings.agent_sites);
  return { siteMode, isAgentSite, isProtected: siteMode === 'usual' && (!isAgentSite || isShared(address)) };
}
