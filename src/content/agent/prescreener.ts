import type { PrescreenerConfig } from '../../schema/protocol';
import { shared, sharedIn } from '../shared';
import type { Prescreener } from './link';

/** Until the worker has answered. */
const INITIAL_CONFIG: PrescreenerConfig = {
  rules: [],
  settings: { risk_threshold: 60, min_severity: 'low', enable_keywords: true, disabled_rules: [], dismissed: [] },
};

/** Most frames never need it. The bundler runs a required module on first use, and `import()` would answer too late. */
const runHere: Prescreener['run'] = (...given) =>
  (require('./prescreen') as typeof import('./prescreen')).run(...given);

/** It runs in every frame, so a frame of its parent's origin uses what the parent has built. */
export function installPrescreener(): void {
  const inherited = frameElement ? sharedIn(parent).prescreener : undefined;
  const run = inherited?.run ?? runHere;
  const prescreener: Prescreener = {
    isEnabled: true,
    config: inherited?.config ?? INITIAL_CONFIG,
    run,
    apply(next) {
      prescreener.isEnabled = next !== undefined;
      prescreener.config = next ?? prescreener.config;
    },
    suspect: (passages) => (prescreener.isEnabled && passages.length > 0 ? run({ passages }, prescreener.config) : []),
    admits: (channel, text) => !prescreener.isEnabled || run({ channel, text }, prescreener.config).length === 0,
  };
  shared.prescreener = prescreener;
}
