import type { Recall } from '../schema/settings';
import { breaksIn, nearest } from './split-markdown';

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

/** Puts each token on a line of its own, between sentences, rows or lines of code. */
export function withMarkers(
  text: string,
  tokens: readonly string[],
  position: Recall['position'],
): { text: string; markers: Marker[] } {
  const markers = tokens.map((token, index) => {
    const spread = tokens.length > 1 ? index / (tokens.length - 1) : 1;
    return { token, at: { start: 0, equidistant: spread, end: 1 }[position] };
  });
  const breaks = breaksIn(text);
  const lines: string[] = [];
  let done = { at: 0, opening: '' };
  for (const [index, { token, at }] of markers.entries()) {
    const cut = nearest(breaks, at * text.length);
    // A line right after a table would be one more row.
    if (cut.at > done.at)
      lines.push(
        done.opening +
          text.slice(done.at, cut.at) +
          cut.closing +
          (cut.at === text.length && text.endsWith('|') ? '\n' : ''),
      );
    lines.push(`[marker ${index + 1}: ${token}]${cut.opening && '\n'}`);
    done = cut;
  }
  return { text: [...lines, done.opening + text.slice(done.at)].filter((line) => line !== '').join('\n'), markers };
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
