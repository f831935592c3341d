import { tiersFrom } from '../../src/cli/tiers';
import { parseRules } from '../../src/rules/parse';
import { DEFAULT_SETTINGS, settingsSchema } from '../../src/schema/settings';
import { screen } from '../../src/screen/screen';
import { textPassages } from '../../src/text/passages';

/** The built-in rules and the real models, from the build. */
export const tiers = await tiersFrom({ settings: DEFAULT_SETTINGS, ruleFiles: [] }, '.output/cli');

export const parse = (source) => parseRules([{ name: 'test.nov', source }]);

export function screenWith(input, settings = {}, otherTiers = {}, requested = true) {
  const passages =
    typeof input === 'string'
      ? textPassages(input)
      : input.map((passage, id) => ({ id, channel: 'text', where: 'p', ...passage }));
  return screen(
    passages,
    { ...tiers, ...otherTiers },
    { settings: settingsSchema.parse({ enable_canary: false, ...settings }), requested },
  );
}

export const byRules = (input, settings = {}, otherTiers = {}) =>
  screenWith(input, { enable_detector: false, ...settings }, otherTiers);

export const coverageOf = (report, tier) => report.coverage.find((entry) => entry.tier === tier);
