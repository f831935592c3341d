import { isAlarm } from '../../schema/alarm';
import type { Fate } from '../../schema/fates';
import type { Verdict } from '../../schema/report';
import { counted } from '../../text/labels';

/** Tells an agent how much of a page it is not getting. It holds statements, and none of the page's words. */
export function noteFor(verdict: Verdict, fates: readonly Fate[], veiled: number): string {
  const withheld = fates.filter((fate) => fate === 'blanked' || fate === 'in-source').length;
  const standing = isAlarm(verdict) ? fates.length - withheld : 0;
  const sentences = [
    withheld > 0 &&
      `${counted(withheld, 'passage')} withheld as ${isAlarm(verdict) ? 'likely' : 'a precaution against'} prompt injection.`,
    standing > 0 && `${counted(standing, 'suspect passage')} could not be withheld.`,
    veiled > 0 && `${counted(veiled, 'passage')} withheld until screened, which takes a moment.`,
  ].filter(Boolean);
  const heading = isAlarm(verdict) ? `Page Canary verdict for this page: ${verdict}.` : 'Page Canary:';
  return sentences.length > 0 ? [heading, ...sentences].join(' ') : '';
}
