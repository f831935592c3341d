import { parse } from 'tldts';
import { settingsSchema } from '../../schema/settings';
import type { FieldKey } from './fields';

/** Why a new line of a site list cannot be meant. Stored lists still open whole, so the schema lets these pass. */
export function notASite(name: FieldKey, typed: string | boolean, stored: unknown): string | undefined {
  if (!name.endsWith('_sites') || !Array.isArray(stored)) return undefined;
  for (const line of String(typed).split('\n')) {
    const host = line
      .trim()
      .toLowerCase()
      .replace(/^(?:\w+:\/\/)?(?:\*?\.)?|[/:].*/g, '');
    if (stored.includes(host)) continue;
    if (/^\d+(?:\.\d+){0,2}\.?$/.test(host))
      return `"${host}" is only part of an address. Write all four numbers, such as 192.168.0.10.`;
    const { isIcann, publicSuffix } = parse(host);
    if (isIcann && publicSuffix === host)
      return `"${host}" is the ending of many sites. Write one, such as example.${host}.`;
  }
  return undefined;
}

/** The hosts of those lines of a site list that name less than would be covered. */
export function widerSites(name: FieldKey, typed: string): string[] {
  const narrow = name.endsWith('_sites')
    ? typed.split('\n').filter((line) => /^[^/]+(?::\d+(?:\/|$)|[/?#].)/.test(line.trim().replace(/^\w+:\/\//, '')))
    : [];
  return [...new Set(settingsSchema.shape.trusted_sites.safeParse(narrow).data)];
}
