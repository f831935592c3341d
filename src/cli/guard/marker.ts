import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { MARKER } from '../../schema/marker';
import { type Call, pathsIn } from './call';
import { isSearch } from './origin';

export const MARKER_REFUSAL =
  "This call holds Page Canary's marker. The marker stands for words that were withheld from a result, and is not in the file, so writing it would destroy them. An edit that leaves that line alone will work.";

/** Without its brackets, which a format may have changed. */
const WORDS = MARKER.slice(1, -2);

/**
 * Whether a call would write the marker over the words that it stands for. This needs no record of the cut, so it holds
 * in another session and on a full disk too. A file that really has the marker may keep it.
 */
export function writesMarker(call: Call): boolean {
  if (!JSON.stringify(call.input).includes(WORDS)) return false;
  const hasMarker = (path: string): boolean => {
    try {
      return readFileSync(resolve(call.cwd ?? '.', path), 'utf8').includes(WORDS);
    } catch {
      return false;
    }
  };
  return !isSearch(call) && !pathsIn(call.input).some(hasMarker);
}
