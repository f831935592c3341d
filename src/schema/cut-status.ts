/** What the shield did with a passage, the worst first. Only `blanked` keeps it from an agent. */
export const CUT_STATUSES = ['contested', 'editable', 'fixed', 'marked', 'in-source', 'blanked'] as const;
export type CutStatus = (typeof CUT_STATUSES)[number];

/** By passage. */
export type CutStatuses = Record<string, CutStatus>;
