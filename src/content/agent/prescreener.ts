import weights from 'virtual:first-pass';
import { fromBase64 } from '@exodus/bytes/base64.js';
import { type FirstPass, firstPassOf } from '../../models/first-pass';
import { BUILT_IN_FILES } from '../../rules/built-in';
import { loadRules } from '../../rules/load';
import type { Rule } from '../../rules/rule';
import type { PrescreenerConfig } from '../../schema/protocol';
import type { Cut, Source } from '../../schema/source';
import { prescreen } from '../../screen/prescreen';
import { textSource } from '../../sources/text';
import { shared } from '../shared';
import type { Prescreener } from './link';

/** Until the worker has answered. */
const INITIAL_CONFIG: PrescreenerConfig = {
  rules: [],
  settings: { risk_threshold: 60, min_severity: 'low', enable_keywords: true, disabled_rules: [], dismissed: [] },
};

/** It runs in every frame, so nothing is built before there is text to read. */
export function installPrescreener(): void {
  let config = INITIAL_CONFIG;
  let rules: Rule[] | undefined;
  let firstPass: FirstPass | undefined;
  const suspect = (source: Source, use: 'mask' | 'sideChannel'): Cut[] => {
    if (source.passages.length === 0 || !prescreener.isEnabled) return [];
    rules ??= loadRules(BUILT_IN_FILES, config.rules);
    firstPass ??= firstPassOf(fromBase64(weights.base64), weights.calibration);
    return prescreen(source, { rules, settings: config.settings, firstPass }, use);
  };
  const prescreener: Prescreener = {
    isEnabled: true,
    apply(next) {
      prescreener.isEnabled = next !== undefined;
      if (next && JSON.stringify(next.rules) !== JSON.stringify(config.rules)) rules = undefined;
      config = next ?? config;
    },
    suspect: (passages) => suspect({ passages: [...passages], gaps: [] }, 'mask'),
    admits: (channel, text) =>
      suspect({ ...textSource(text), origin: channel === 'tool' ? 'instructions' : undefined }, 'sideChannel')
        .length === 0,
  };
  shared.prescreener = prescreener;
}
