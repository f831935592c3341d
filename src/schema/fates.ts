/** What the shield did with a passage, the worst first. Only `blanked` keeps it from an agent. */
export const FATES = ['contested', 'editable', 'fixed', 'marked', 'in-source', 'blanked'] as const;
export type Fate = (typeof FATES)[number];

/** By passage. */
export type Fates = Record<string, Fate>;
