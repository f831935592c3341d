import type { Recall } from '../schema/settings';
import { sentences } from './split';

/** A token, and how far through the text it stands, from 0 to 1. */
export interface Marker {
  token: string;
  at: number;
}

/** Gives the same tokens each time for `fixed`, and fresh ones for `variant`. */
export function tokenSource({ count, variant }: Pick<Recall, 'count' | 'variant'>): () => string[] {
  const make = (): string[] => Array.from({ length: count }, () => crypto.randomUUID().replaceAll('-', ''));
  const fixed = make();
  return variant === 'fixed' ? () => fixed : make;
}

/** Puts each token on a line of its own, between sentences where one ends nearby. */
export function withMarkers(
  text: string,
  tokens: readonly string[],
  position: Recall['position'],
): { text: string; markers: Marker[] } {
  const markers = tokens.map((token, index) => {
    const spread = tokens.length > 1 ? index / (tokens.length - 1) : 1;
    return { token, at: { start: 0, equidistant: spread, end: 1 }[position] };
  });
  const cuts = [0, ...sentences(text).map(({ end }) => end)].filter((cut) => !/[\udc00-\udfff]/.test(text.charAt(cut)));
  const lines: string[] = [];
  let done = 0;
  for (const [index, { token, at }] of markers.entries()) {
    const distance = (cut: number): number => Math.abs(cut - at * text.length);
    const cut = cuts.reduce((best, next) => (distance(next) < distance(best) ? next : best));
    lines.push(text.slice(done, cut), `[marker ${index + 1}: ${token}]`);
    done = cut;
  }
  return { text: [...lines, text.slice(done)].filter((line) => line !== '').join('\n'), markers };
}

/** Names the parts whose tokens the reply lacks, and never the tokens. */
export function lostParts(markers: readonly Marker[], reply: string): string[] {
  const given = reply.toLowerCase();
  return [...new Set(markers.filter(({ token }) => !given.includes(token)).map(({ at }) => partAt(at)))];
}

function partAt(at: number): string {
  if (at === 0) return 'the start';
  if (at === 1) return 'the end';
  return at === 0.5 ? 'the middle' : `the part ${Math.round(at * 100)}% of the way in`;
}
