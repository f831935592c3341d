import type { Recall, Settings } from '../../schema/settings';

export type FieldKey = Exclude<keyof Settings, 'recall' | 'dismissed' | 'disabled_rules'> | `recall.${keyof Recall}`;

export interface Field {
  group:
    | 'Sites'
    | 'Protection'
    | 'Canary'
    | 'Screening'
    | 'Canary model'
    | 'Recall'
    | 'LLM questions'
    | 'Remote models'
    | 'Command line';
  label: string;
  help?: string;
  /** Each value, with what it is called. */
  choices?: Record<string, string>;
}

/** The type makes a setting without a field an error. */
export const FIELDS: Record<FieldKey, Field> = {
  trusted_sites: {
    group: 'Sites',
    label: 'Trusted sites',
    help: 'The icon shows their verdict, and nothing more happens. Write one on each line. Subdomains are included.',
  },
  paused_sites: { group: 'Sites', label: 'Paused sites', help: 'They are not screened at all.' },
  agent_sites: {
    group: 'Sites',
    label: 'Your own AI chat sites',
    help: 'What you paste there is screened, as it already is in ChatGPT, Claude, Gemini, Copilot and Perplexity.',
  },

  enable_canary: { group: 'Canary', label: 'The canary' },

  gate_tools: {
    group: 'Protection',
    label: 'Keep injections from agents',
    help: 'On a BLOCK, hidden orders are taken out of the page and a copy waits for your choice. When off, you are only warned.',
  },
  screen_every_copy: {
    group: 'Protection',
    label: 'Screen every copy',
    help: 'Otherwise only copies from tabs with a FLAG or a BLOCK are screened.',
  },
  keep_history: { group: 'Protection', label: 'Keep a history', help: 'Of alarms, and of screens that you ask for.' },
  agent_browser: {
    group: 'Protection',
    label: 'An AI agent uses this browser',
    help: 'Each page waits until it is screened, and all suspect text is taken out, visible text too. Reload open tabs.',
  },

  risk_threshold: {
    group: 'Screening',
    label: 'Score for BLOCK',
    help: 'From 1 to 100. A lower number blocks more. FLAG starts at 30.',
  },
  block_seconds: {
    group: 'Screening',
    label: 'Seconds of caution after a BLOCK',
    help: "For this long, every copy from that tab is screened, and a coding agent's tools are paused.",
  },
  enable_keywords: { group: 'Screening', label: 'Use rules', help: 'Patterns of words, built in and your own.' },
  enable_detector: {
    group: 'Screening',
    label: 'Use the built-in detector',
    help: 'A model that knows injections in any wording.',
  },
  min_severity: {
    group: 'Screening',
    label: 'Which rules count',
    choices: {
      low: 'All of them',
      medium: 'Medium severity and up',
      high: 'High severity and up',
      critical: 'Only critical ones',
    },
  },
  enable_semantics: {
    group: 'Screening',
    label: 'Let rules match by meaning',
    help: 'For rules with a "semantics:" section.',
  },
  semantic_threshold: {
    group: 'Screening',
    label: 'How close a meaning must be',
    help: 'From 0 to 1, where the rule does not say.',
  },

  base_url: {
    group: 'Canary model',
    label: "Ollama's address",
    help: 'Any host but localhost sends text off this computer.',
  },
  model: { group: 'Canary model', label: 'Name of the model' },
  timeout_seconds: {
    group: 'Canary model',
    label: 'Seconds to wait for an answer',
    help: 'Loading the model may take longer.',
  },
  max_chars: {
    group: 'Canary model',
    label: 'Most characters sent at once',
    help: 'It never limits the rules or the detector.',
  },

  'recall.count': {
    group: 'Recall',
    label: 'Number of markers',
    help: 'The self-test and the context check put markers in a text, to see whether a model read all of it. Zero uses none.',
  },
  'recall.position': {
    group: 'Recall',
    label: 'Position of the markers',
    choices: { start: 'At the start', equidistant: 'Spread evenly', end: 'At the end' },
  },
  'recall.variant': {
    group: 'Recall',
    label: 'Markers to use',
    choices: { fixed: 'The same each time', variant: 'New ones each time' },
  },
  'recall.fail_compact': {
    group: 'Recall',
    label: 'Failures before the text is split',
    help: 'Zero never splits it.',
  },
  'recall.in_requested_screens': {
    group: 'Recall',
    label: 'Check that the canary read everything',
    help: 'In screens that you ask for. It is several times slower.',
  },

  enable_llm: {
    group: 'LLM questions',
    label: 'Let my rules ask a language model',
    help: 'For rules with an "llm:" section.',
  },
  llm_provider: {
    group: 'LLM questions',
    label: 'Provider',
    help: 'Anthropic and OpenAI send text off this computer.',
    choices: { ollama: 'Ollama', anthropic: 'Anthropic', openai: 'OpenAI, or a compatible server' },
  },
  llm_model: {
    group: 'LLM questions',
    label: "The provider's model",
    help: "Leave it empty for the provider's default.",
  },
  llm_base_url: {
    group: 'LLM questions',
    label: "The provider's address",
    help: "Leave it empty for the provider's own. Any host but localhost sends text off this computer.",
  },
  llm_threshold: {
    group: 'LLM questions',
    label: 'How sure an answer must be',
    help: 'From 0 to 1, where the rule does not say.',
  },

  remote_automatic: {
    group: 'Remote models',
    label: 'Use remote models for automatic screening too',
    help: 'Parts of the pages that you open then leave this computer unasked.',
  },
  allow_cloud_model: {
    group: 'Remote models',
    label: "Allow Ollama's cloud models",
    help: 'They send text off this computer, though the address is localhost.',
  },

  ask_first: {
    group: 'Command line',
    label: 'Ask before dangerous steps',
    help: 'Once an agent has read outside text, the hook and the proxy ask before it sends files or runs downloads.',
  },
  withhold_outside_from: {
    group: 'Command line',
    label: 'When the hook cuts outside text',
    help: 'Outside text is what an agent fetches, and the files of dependencies. Other text is cut on BLOCK.',
    choices: { flag: 'On FLAG or BLOCK', block: 'Only on BLOCK' },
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
