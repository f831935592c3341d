import { isJson, readJson } from './json';
import type { ParsedInput } from './parsed-input';
import { isSnapshot, readSnapshot } from './snapshot';
import { readText } from './text';

export function readString(text: string): ParsedInput {
  return isJson(text) ? readJson(text) : isSnapshot(text) ? readSnapshot(text) : readText(text);
}
