import { parseRules } from '../../src/rules/parse';
import { DEFAULT_SETTINGS, settingsSchema } from '../../src/schema/settings';
import { screen } from '../../src/screen/screen';
import { createCore } from '../../src/screener/screener';
import { tiersFor } from '../../src/screener/tiers';
import { textSource } from '../../src/sources/text';
import { checkoutHost } from '../../tools/corpus/checkout';

/** The rules as they stand in the checkout, and the real models. */
const host = await checkoutHost();
const { rules, detector, embedder } = tiersFor({ settings: DEFAULT_SETTINGS, ruleFiles: [] }, host);
export const tiers = { rules, detector, embedder };

export const { calibration } = await detector.firstPass();

/** A detector that gives every passage one sum, since no real text keeps its place by a threshold through a retraining. */
export const detectorScoring = (sum, harm = -9) => ({
  firstPass: async () => ({ calibration, scan: (text) => [{ start: 0, end: text.length, score: 0 }] }),
  reread: async () => ({ logit: sum, harm, traits: [] }),
  consult: async () => ({ logit: sum, harm, traits: [] }),
  scoreInContext: async () => 0,
});

const settingsWith = (changes) => settingsSchema.parse({ enable_canary: false, ...changes });

export const screenerWith = (changes = {}) => createCore({ settings: settingsWith(changes), ruleFiles: [] }, host);

export const parse = (source) => parseRules([{ name: 'test.nov', source }]);

export const sourceOf = (input) =>
  typeof input === 'string'
    ? textSource(input)
    : { passages: input.map((passage, id) => ({ id, channel: 'text', where: 'p', ...passage })), gaps: [] };

export async function screenWith(input, settings = {}, otherTiers = {}, profile = 'requested') {
  return (await screen(sourceOf(input), { ...tiers, ...otherTiers }, { settings: settingsWith(settings), profile }))
    .report;
}

export const byRules = (input, settings = {}, otherTiers = {}) =>
  screenWith(input, { enable_detector: false, ...settings }, otherTiers);

export const coverageOf = (report, tier) => report.coverage.find((entry) => entry.tier === tier);
