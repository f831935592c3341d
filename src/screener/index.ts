import * as z from 'zod';
import { configFrom, settingsFrom, withChanges } from '../schema/config';
import type { Configuration, RedactOptions, Screener } from './api';
import { installedScreener } from './node';

const optionsSchema = z.strictObject({
  marker: z.string({ error: 'Use a string' }).optional(),
  keepLines: z.boolean({ error: 'Use true or false' }).optional(),
  signal: z.instanceof(AbortSignal).optional(),
  onProgress: z
    .custom<RedactOptions['onProgress']>((value) => typeof value === 'function', 'Use a function')
    .optional(),
});

/** A program should work where no Ollama runs, so the canary is off unless it is switched on. */
export async function createScreener(configuration: Configuration = {}): Promise<Screener> {
  const where = "createScreener's settings";
  const { changes, rules } = configFrom(configuration, where);
  const settings = settingsFrom(withChanges({ enable_canary: false }, changes), where);
  const { screen, redact } = installedScreener({ settings, ruleFiles: rules });
  return {
    screen: async (input, options) => screen(input, checked(options)),
    redact: async (input, options) => redact(input, checked(options)),
  };
}

function checked(options: unknown): RedactOptions {
  const { data, error } = optionsSchema.safeParse(options ?? {});
  if (error) throw new TypeError(`Page Canary cannot use those options. ${z.prettifyError(error)}`);
  return data;
}
