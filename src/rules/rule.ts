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

/** `and`, `or` and every quantifier are one form: at least so many of these. */
export type Condition =
  | { kind: 'pattern'; pattern: Pattern }
  | { kind: 'not'; operand: Condition }
  | { kind: 'atLeast'; count: number; operands: Condition[] };

/**
 * `order`: counts unless the text only mentions it. `support`: counts only beside another signal.
 * `plain`: always counts.
 */
export type Role = 'order' | 'support' | 'plain';

export interface Rule {
  name: string;
  description: string;
  category: string;
  severity: Severity;
  weight: number;
  role: Role;
  meta: ReadonlyMap<string, string>;
  patterns: readonly Pattern[];
  condition: Condition;
}
