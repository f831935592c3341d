/** The most that is read of one document or text. Past either, the verdict is at best DEGRADED. */
export const MAX_CHARACTERS = 10_000_000;
export const MAX_NODES = 500_000;
