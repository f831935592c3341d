/** Stands where a cut was. */
export const MARKER = '[Page Canary removed a passage here.]';

export const MARKER_REFUSAL =
  "This call holds Page Canary's marker. The marker stands for words that were withheld from a result, and is not in the file, so writing it would destroy them. An edit that leaves that line alone will work.";
