import type { RuleFile } from '../schema/settings';

const sources = import.meta.glob<string>('../../rules/*.nov', { query: '?raw', import: 'default', eager: true });

/** The files of `rules/`, as the extension's bundles carry them. */
export const BUILT_IN_FILES: RuleFile[] = Object.entries(sources).map(([name, source]) => ({ name, source }));
