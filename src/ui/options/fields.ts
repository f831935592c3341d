import type { Recall, Settings } from '../../schema/settings';

export type FieldKey = Exclude<keyof Settings, 'recall' | 'dismissed' | 'disabled_rules'> | `recall.${keyof Recall}`;

export interface Field {
  group:
    | 'Screening'
    | 'Protection'
    | 'Sites'
    | 'Canary'
    | 'Recall tokens'
    | 'LLM questions'
    | 'Remote models'
    | 'Command line';
  label: string;
  help?: string;
  choices?: readonly string[];
}

/** The type makes a setting without a field an error. */
export const FIELDS: Record<FieldKey, Field> = {
  risk_threshold: { group: 'Screening', label: 'Score for BLOCK', help: 'From 1 to 100. FLAG starts at 30.' },
  min_severity: {
    group: 'Screening',
    label: 'Least severity that counts',
    choices: ['low', 'medium', 'high', 'critical'],
  },
  enable_keywords: { group: 'Screening', label: 'Rules' },
  enable_detector: { group: 'Screening', label: 'Built-in detector' },
  enable_semantics: { group: 'Screening', label: 'Semantic patterns in rules' },
  semantic_threshold: { group: 'Screening', label: 'Semantic threshold', help: 'For a pattern that states none.' },

  gate_tools: {
    group: 'Protection',
    label: 'Withhold on BLOCK',
    help: 'When off, nothing is blanked, held or gated: you are only warned.',
  },
  agent_browser: {
    group: 'Protection',
    label: "This is an agent's browser",
    help: 'Holds each page until it is screened, withholds all suspect text, visible too, and leaves a note for the agent. Reload open tabs.',
  },
  block_seconds: { group: 'Protection', label: 'Seconds that a gate stays closed' },
  screen_every_copy: {
    group: 'Protection',
    label: 'Screen every copy',
    help: 'Otherwise only copies from gated and flagged tabs are screened.',
  },
  keep_history: { group: 'Protection', label: 'Keep a history of alarms and requested screens' },

  trusted_sites: {
    group: 'Sites',
    label: 'Trusted sites',
    help: 'They get a verdict, but no notice, shield or gate. One on each line; subdomains are included.',
  },
  paused_sites: { group: 'Sites', label: 'Paused sites', help: 'They are not screened.' },
  agent_sites: {
    group: 'Sites',
    label: 'Your own agent sites',
    help: 'Pastes there are screened, as in ChatGPT, Claude, Gemini, Copilot and Perplexity.',
  },

  enable_canary: { group: 'Canary', label: 'Canary' },
  base_url: { group: 'Canary', label: "Ollama's address" },
  model: { group: 'Canary', label: 'Canary model' },
  timeout_seconds: {
    group: 'Canary',
    label: 'Seconds for one answer',
    help: 'Loading the model has its own, longer allowance.',
  },
  max_chars: {
    group: 'Canary',
    label: 'Most characters in one call',
    help: 'It never limits the rules or the detector.',
  },

  'recall.count': {
    group: 'Recall tokens',
    label: 'Number of tokens',
    help: 'For the self-test and the context check. Zero switches them off.',
  },
  'recall.position': { group: 'Recall tokens', label: 'Position', choices: ['start', 'equidistant', 'end'] },
  'recall.variant': {
    group: 'Recall tokens',
    label: 'Tokens',
    help: '"variant" makes new ones each time.',
    choices: ['fixed', 'variant'],
  },
  'recall.fail_compact': {
    group: 'Recall tokens',
    label: 'Failures before the text is split',
    help: 'Zero never splits it.',
  },
  'recall.in_requested_screens': {
    group: 'Recall tokens',
    label: "Check the canary's recall in screens that I ask for",
    help: 'Several times slower.',
  },

  enable_llm: { group: 'LLM questions', label: 'Answer the "llm:" questions of my rules' },
  llm_provider: {
    group: 'LLM questions',
    label: 'Provider',
    help: 'Anthropic and OpenAI send text off this machine. Choose "openai" for any compatible server.',
    choices: ['ollama', 'anthropic', 'openai'],
  },
  llm_model: { group: 'LLM questions', label: 'LLM model', help: "Empty for the provider's default." },
  llm_base_url: { group: 'LLM questions', label: "The provider's address", help: "Empty for the provider's own." },
  llm_threshold: { group: 'LLM questions', label: 'Least confidence', help: 'For a question that states none.' },

  remote_automatic: {
    group: 'Remote models',
    label: 'Use remote models for automatic screening too',
    help: 'Parts of the pages that you open then leave this machine unasked.',
  },
  allow_cloud_model: {
    group: 'Remote models',
    label: "Allow Ollama's cloud models",
    help: 'They send text off this machine, though the address is localhost.',
  },

  ask_first: {
    group: 'Command line',
    label: 'Ask before dangerous steps',
    help: 'Once an agent has read outside text, the hook and the proxy ask before it sends files or runs downloads.',
  },
  withhold_outside_from: {
    group: 'Command line',
    label: 'The hook cuts outside text from',
    help: 'Outside text is what an agent fetches, and the files of dependencies. Other text is cut on BLOCK.',
    choices: ['flag', 'block'],
  },
  ignore_paths: {
    group: 'Command line',
    label: 'Paths that the hook ignores',
    help: 'Patterns such as tests/fixtures/**, one on each line.',
  },
};

export function valueIn(settings: Settings, name: FieldKey): unknown {
  const [key, inner] = name.split('.') as [keyof Settings, (keyof Recall)?];
  return inner ? settings.recall[inner] : settings[key];
}
