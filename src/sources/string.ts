import { isJson, readJson } from './json';
import { isSnapshot, readSnapshot } from './snapshot';
import { readText } from './text';
import type { Written } from './written';

export function readString(text: string): Written {
  return isJson(text) ? readJson(text) : isSnapshot(text) ? readSnapshot(text) : readText(text);
}
