import type { ComponentChildren, VNode } from 'preact';
import { smuggledRuns } from '../text/invisible';
import { counted } from '../text/labels';

/** Untrusted text, with each run of invisible characters shown as a chip. */
export function Words({ text }: { text: string }): VNode {
  const parts: ComponentChildren[] = [];
  let position = 0;
  for (const { start, end } of smuggledRuns(text)) {
    const run = [...text.slice(start, end)];
    const code = `U+${(run[0]?.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}`;
    parts.push(
      text.slice(position, start),
      <span class="chip">{run.length === 1 ? code : counted(run.length, 'invisible character')}</span>,
    );
    position = end;
  }
  return (
    <>
      {parts}
      {text.slice(position)}
    </>
  );
}
