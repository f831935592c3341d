import { z } from 'zod';
import { severitySchema } from './report';

export const settingsSchema = z.strictObject({
  base_url: z
    .url({ protocol: /^https?$/, error: 'Use an http or https address, such as http://localhost:11434' })
    .default('http://localhost:11434'),
  model: z.string().trim().min(1).default('qwen2.5:1.5b'),
  timeout_seconds: z.number().positive().max(600).default(10),
  risk_threshold: z.int().min(1).max(100).default(60),
  gate_tools: z.boolean().default(true),
  max_chars: z.int().min(1).default(4000),
  enable_keywords: z.boolean().default(true),
  enable_semantics: z.boolean().default(true),
  enable_detector: z.boolean().default(true),
  enable_canary: z.boolean().default(true),
  semantic_threshold: z.number().min(0).max(1).default(0.7),
  min_severity: z.string().toLowerCase().pipe(severitySchema).default('low'),
});
export type Settings = z.infer<typeof settingsSchema>;

export const DEFAULT_SETTINGS: Settings = settingsSchema.parse({});

export const ruleFileSchema = z.object({ name: z.string(), source: z.string() });
export type RuleFile = z.infer<typeof ruleFileSchema>;
