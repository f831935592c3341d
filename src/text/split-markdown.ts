import { sentences } from './split';

/** A place to part a text, with what must close the first part and open the second. */
export interface Break {
  at: number;
  closing: string;
  opening: string;
}

/** Between rows, with the table's header again; between lines of code, with the fence again; and else between sentences. */
export function breaksIn(text: string): Break[] {
  const breaks: Break[] = [];
  let fence: { opening: string; mark: string } | undefined;
  let header = '';
  const lines = [...text.matchAll(/.*(?:\n|$)/g)].filter(([line]) => line !== '');
  for (const [index, { 0: line, index: at }] of lines.entries()) {
    const [, mark = '', info = ''] = /^\s*(`{3,}|~{3,})([^`]*)$/.exec(line) ?? [];
    const isFirstInside = lines[index - 1]?.[0] === fence?.opening || header.endsWith(lines[index - 1]?.[0] ?? '');
    if (fence && mark.startsWith(fence.mark) && info.trim() === '') fence = undefined;
    else if (fence || (header && line.startsWith('|'))) {
      const closing = fence ? `${/^\s*/.exec(fence.opening)?.[0]}${fence.mark}\n` : '';
      if (!isFirstInside && !header.includes(line)) breaks.push({ at, closing, opening: fence?.opening ?? header });
    } else {
      const rule = lines[index + 1]?.[0] ?? '';
      header = line.startsWith('|') && /^\|[\s:|-]+$/.test(rule) ? line + rule : '';
      if (mark) fence = { opening: line, mark };
      const starts = mark || header ? [0] : sentences(line).map(({ start }) => start);
      // Not after the number of a list item, nor inside a character.
      for (const start of starts)
        if (!/^\s*\d+\.\s$/.test(line.slice(0, start)) && !/[\udc00-\udfff]/.test(line.charAt(start)))
          breaks.push({ at: at + start, closing: '', opening: '' });
    }
  }
  return [...breaks, { at: text.length, closing: '', opening: '' }];
}

export function nearest(breaks: readonly Break[], offset: number): Break {
  return breaks.reduce((best, next) => (Math.abs(next.at - offset) < Math.abs(best.at - offset) ? next : best));
}

/** Parts a text near its middle, between paragraphs where it can. */
export function halves(text: string): string[] {
  const breaks = breaksIn(text);
  const paragraphs = breaks.filter(
    ({ at, opening }) => !opening && text.endsWith('\n\n', at) && Math.abs(at / text.length - 0.5) < 0.2,
  );
  const { at, closing, opening } = nearest(paragraphs.length > 0 ? paragraphs : breaks, text.length / 2);
  return [text.slice(0, at) + closing, opening + text.slice(at)]
    .map((half) => half.replace(/^\n+|\s+$/g, ''))
    .filter(Boolean);
}
