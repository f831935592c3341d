import * as z from 'zod';
import { SEVERITIES } from './alarm';

const MAX_LIST_ENTRIES = 5000;

const address = z
  .url({ protocol: /^https?$/, error: 'Use an http or https address, such as http://localhost:11434' })
  .refine((url) => !/^\w+:\/\/[^/]*@/.test(url), 'Leave the user name and password out of the address');
const share = z.number({ error: 'Use a number from 0 to 1' }).min(0).max(1);
const flag = (initial: boolean): z.ZodDefault<z.ZodBoolean> =>
  z.boolean({ error: 'Use true or false' }).default(initial);
const whole = (min: number, max: number): z.ZodInt =>
  z
    .int({ error: `Use a whole number from ${min} to ${max.toLocaleString('en')}` })
    .min(min)
    .max(max);
const oneOf = <const T extends readonly [string, ...string[]]>(...options: T) =>
  z
    .string()
    .trim()
    .toLowerCase()
    .pipe(z.enum(options, { error: `Use one of: ${options.join(', ')}` }));
const listOf = <T extends z.ZodType>(entry: T): z.ZodDefault<z.ZodArray<T>> =>
  z.array(entry).max(MAX_LIST_ENTRIES, `Keep the list to ${MAX_LIST_ENTRIES} entries`).default([]);

/** People paste whole addresses and write wildcards; a site is its host name, and covers its subdomains. */
const site = z
  .string()
  .transform((entry, context) => {
    const bare = entry.trim().replace(/^(?:\w+:\/\/)?(?:\*\.)?/, '');
    const host = URL.canParse(`http://${bare}`) ? new URL(`http://${bare}`).hostname.replace(/\.$/, '') : '';
    if (/^[\w-]+(?:\.[\w-]+)*$|^\[[\da-f:]+\]$/.test(host) && !/\s/.test(bare)) return host;
    context.addIssue(`"${entry.slice(0, 80)}" is not a site. Write one host name, such as example.com`);
    return z.NEVER;
  })
  .pipe(z.string());

/** Words that the operator called harmless. `key` is their fingerprint. */
export const dismissalSchema = z.strictObject({ key: z.string(), words: z.string(), site: z.string() });
export type Dismissal = z.infer<typeof dismissalSchema>;

const recallSchema = z.strictObject({
  count: whole(0, 20).default(3),
  position: oneOf('start', 'equidistant', 'end').default('equidistant'),
  variant: oneOf('fixed', 'variant').default('fixed'),
  fail_compact: whole(0, 10).default(1),
  in_requested_screens: flag(false),
});
export type Recall = z.infer<typeof recallSchema>;

export const settingsSchema = z.strictObject({
  risk_threshold: whole(1, 100).default(60),
  min_severity: oneOf(...SEVERITIES).default('low'),
  enable_keywords: flag(true),
  enable_detector: flag(true),
  enable_semantics: flag(true),
  semantic_threshold: share.default(0.7),
  disabled_rules: listOf(z.string().trim()),
  dismissed: listOf(dismissalSchema),

  gate_tools: flag(true),
  ask_first: flag(true),
  block_seconds: whole(1, 31_536_000).default(900),
  agent_browser: flag(false),
  screen_every_copy: flag(false),
  keep_history: flag(true),
  agent_sites: listOf(site),
  trusted_sites: listOf(site),
  paused_sites: listOf(site),
  ignore_paths: listOf(z.string().trim().min(1, 'Write a path or a pattern, such as tests/fixtures/**')),
  withhold_outside_from: oneOf('flag', 'block').default('flag'),

  enable_canary: flag(true),
  base_url: address.default('http://localhost:11434'),
  model: z.string().trim().min(1, 'Name a model, such as qwen2.5:1.5b').default('qwen2.5:1.5b'),
  timeout_seconds: z.number({ error: 'Use a number above 0, up to 600' }).positive().max(600).default(10),
  max_chars: whole(1, 10_000_000).default(4000),
  recall: recallSchema.prefault({}),

  enable_llm: flag(false),
  llm_provider: oneOf('ollama', 'anthropic', 'openai').default('ollama'),
  /** Empty for the provider's default, as is `llm_base_url`. */
  llm_model: z.string().trim().default(''),
  llm_base_url: z
    .string()
    .trim()
    .refine(
      (url) => url === '' || address.safeParse(url).success,
      'Use an http or https address with no password in it, or leave it empty',
    )
    .default(''),
  llm_threshold: share.default(0.7),
  allow_cloud_model: flag(false),
  remote_automatic: flag(false),
});
export type Settings = z.infer<typeof settingsSchema>;

/** All that the keyword tier needs, and so all that a content script is told. */
export type ScoringSettings = Pick<
  Settings,
  'risk_threshold' | 'min_severity' | 'enable_keywords' | 'disabled_rules'
> & {
  dismissed: readonly Pick<Dismissal, 'key'>[];
};

export function scoringPartOf(settings: Settings): ScoringSettings {
  const { risk_threshold, min_severity, enable_keywords, disabled_rules, dismissed } = settings;
  return {
    risk_threshold,
    min_severity,
    enable_keywords,
    disabled_rules,
    dismissed: dismissed.map(({ key }) => ({ key })),
  };
}

export const DEFAULT_SETTINGS: Settings = settingsSchema.parse({});

export const ruleFileSchema = z.object({ name: z.string(), source: z.string() });
export type RuleFile = z.infer<typeof ruleFileSchema>;
