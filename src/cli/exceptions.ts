import { type Dismissal, dismissalSchema } from '../schema/settings';
import { appendLines, readLines } from './guard/json-lines';
import { statePath } from './state';

/** What this user has marked as harmless. They count as `dismissed` does. */
export function exceptionsPath(): string {
  return statePath('allowed.jsonl');
}

export function readExceptions(): Promise<Dismissal[]> {
  return readLines(exceptionsPath(), dismissalSchema);
}

export function addExceptions(exceptions: readonly Dismissal[]): Promise<void> {
  return appendLines(exceptionsPath(), exceptions);
}
