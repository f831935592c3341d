import { configFrom, settingsFrom, withChanges } from '../schema/config';
import type { Configuration, Screener } from './api';
import { installedScreener } from './node';

/** A program should work where no Ollama runs, so the canary is off unless it is switched on. */
export async function createScreener(configuration: Configuration = {}): Promise<Screener> {
  const where = "createScreener's settings";
  const { changes, rules } = configFrom(configuration, where);
  const settings = settingsFrom(withChanges({ enable_canary: false }, changes), where);
  const { screen, redact } = installedScreener({ settings, ruleFiles: rules });
  return { screen, redact };
}
