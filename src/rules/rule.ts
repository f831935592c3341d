import type { Severity } from '../schema/report';
import type { Finder } from './keywords';

export type Section = 'keywords' | 'semantics' | 'llm';

export interface KeywordPattern {
  section: 'keywords';
  name: string;
  find: Finder;
}

/** A phrase to compare with, or a question to ask. */
export interface ModelPattern {
  section: 'semantics' | 'llm';
  name: string;
  text: string;
  threshold?: number;
}

export type Pattern = KeywordPattern | ModelPattern;

export interface MetaEntry {
  value: string;
  at: number;
}

/** `and`, `or` and every quantifier are one form: at least so many of these. */
export type Condition =
  | { kind: 'pattern'; pattern: Pattern }
  | { kind: 'not'; operand: Condition }
  | { kind: 'atLeast'; count: number; operands: Condition[] };

/**
 * `order`: counts unless the text only mentions it. `support`: counts only beside another signal.
 * `plain`: always counts. `context`: never counts, and gives its tags to the signals near its matches.
 */
export const ROLES = ['order', 'support', 'plain', 'context'] as const;
export type Role = (typeof ROLES)[number];

/** docs/rules.md says what each means. */
export const TAGS = [
  'steers',
  'harm',
  'reader',
  'prohibition',
  'precedence',
  'negation',
  'forbidden',
  'description',
  'report',
  'condition',
  'goal',
] as const;
export type Tag = (typeof TAGS)[number];

export interface Rule {
  name: string;
  description: string;
  category: string;
  severity: Severity;
  weight: number;
  role: Role;
  tags: readonly Tag[];
  meta: ReadonlyMap<string, string>;
  patterns: readonly Pattern[];
  condition: Condition;
}
