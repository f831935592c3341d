/** Stands where a cut was. */
export const MARKER = '[Page Canary removed a passage here.]';
