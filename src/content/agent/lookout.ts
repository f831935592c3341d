import weights from 'virtual:first-pass';
import { fromBase64 } from '@exodus/bytes/base64.js';
import { type FirstPass, firstPassOf } from '../../models/first-pass';
import { BUILT_IN_FILES } from '../../rules/built-in';
import { loadRules } from '../../rules/load';
import type { Rule } from '../../rules/rule';
import type { LookoutOrder } from '../../schema/protocol';
import type { Cut, Source } from '../../schema/source';
import { suspectAtOnce } from '../../screen/suspect-at-once';
import { textSource } from '../../sources/text';
import { type Door, LOOKOUT, type Lookout } from './link';

/** One in 25 of the check set's injections score lower, and one in 40 of ordinary pages' windows higher. */
const VEIL_FROM = -0.8;
const REFUSE_FROM: Record<Door, number> = { dialog: 1, console: 0.5, tool: 1 };
/** Until the worker has answered. */
const FIRST_ORDER: LookoutOrder = {
  rules: [],
  settings: { risk_threshold: 60, min_severity: 'low', enable_keywords: true, disabled_rules: [], dismissed: [] },
};

/** It runs in every frame, so nothing is built before there is text to read. */
export function postLookout(): void {
  let order = FIRST_ORDER;
  let rules: Rule[] | undefined;
  let firstPass: FirstPass | undefined;
  const suspect = (source: Source, from: number): Cut[] => {
    if (source.passages.length === 0 || !lookout.isOnDuty) return [];
    rules ??= loadRules(BUILT_IN_FILES, order.rules);
    firstPass ??= firstPassOf(fromBase64(weights.base64), weights.calibration);
    return suspectAtOnce(source, { rules, settings: order.settings, firstPass, from });
  };
  const lookout: Lookout = {
    isOnDuty: true,
    obey(next) {
      lookout.isOnDuty = next !== undefined;
      if (next && JSON.stringify(next.rules) !== JSON.stringify(order.rules)) rules = undefined;
      order = next ?? order;
    },
    suspect: (passages) => suspect({ passages: [...passages], gaps: [] }, VEIL_FROM),
    admits: (door, text) =>
      suspect({ ...textSource(text), origin: door === 'tool' ? 'instructions' : undefined }, REFUSE_FROM[door])
        .length === 0,
  };
  Object.assign(globalThis, { [LOOKOUT]: lookout });
}
