import type { RuleFile } from '../schema/settings';
import type { RuleError } from './cursor';
import { linearEngine, nativeEngine } from './keywords';
import { parseRules } from './parse';
import type { Rule } from './rule';

/** The operator's regexes run on RE2, where none can hang. */
export function loadRules(builtInFiles: readonly RuleFile[], operatorFiles: readonly RuleFile[] = []): Rule[] {
  const builtIn = parseRules(builtInFiles, nativeEngine);
  return [...builtIn, ...parseRules(operatorFiles, linearEngine, builtIn)];
}

/** What is likely a mistake in files that load. */
export function warningsIn(files: readonly RuleFile[]): RuleError[] {
  const warnings: RuleError[] = [];
  parseRules(files, linearEngine, [], warnings);
  return warnings;
}
