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
import { shared, sharedIn } from '../shared';
import type { Prescreener } from './link';

/** Until the worker has answered. */
const INITIAL_CONFIG: PrescreenerConfig = {
  rules: [],
  settings: { risk_threshold: 60, min_severity: 'low', enable_keywords: true, disabled_rules: [], dismissed: [] },
};

/** Nothing is built before there is text to read. */
function createPrescreen(): Prescreener['run'] {
  let compiled: { key: string; rules: Rule[] } | undefined;
  let firstPass: FirstPass | undefined;
  return (source, use, { rules: files, settings }) => {
    const key = JSON.stringify(files);
    if (compiled?.key !== key) compiled = { key, rules: loadRules(BUILT_IN_FILES, files) };
    firstPass ??= firstPassOf(fromBase64(weights.base64), weights.calibration);
    return prescreen(source, { rules: compiled.rules, settings, firstPass }, use);
  };
}

/** It runs in every frame, so a frame of its parent's origin uses what the parent has built. */
export function installPrescreener(): void {
  const inherited = frameElement ? sharedIn(parent).prescreener : undefined;
  const run = inherited?.run ?? createPrescreen();
  const suspect = (source: Source, use: 'mask' | 'sideChannel'): Cut[] =>
    source.passages.length > 0 && prescreener.isEnabled ? run(source, use, prescreener.config) : [];
  const prescreener: Prescreener = {
    isEnabled: true,
    config: inherited?.config ?? INITIAL_CONFIG,
    run,
    apply(next) {
      prescreener.isEnabled = next !== undefined;
      prescreener.config = next ?? prescreener.config;
    },
    suspect: (passages) => suspect({ passages: [...passages], gaps: [] }, 'mask'),
    admits: (channel, text) =>
      suspect({ ...textSource(text), origin: channel === 'tool' ? 'instructions' : undefined }, 'sideChannel')
        .length === 0,
  };
  shared.prescreener = prescreener;
}
