import type { VNode } from 'preact';
import type { HistoryEntry } from '../../schema/history';
import type { OptionsView } from '../../schema/views';
import { ADVICE } from '../../text/labels';
import { Action } from '../action';
import { Words } from '../words';

export const SOURCES: Record<HistoryEntry['source'], string> = {
  page: 'A page',
  selection: 'A selection',
  copy: 'A copy',
  paste: 'A paste',
  text: 'Text in the popup',
  file: 'A file',
};

const OUTCOMES: Record<NonNullable<HistoryEntry['outcome']>, string> = {
  told: 'You were shown the verdict.',
  shielded: 'The page was shielded.',
  held: 'It was held for your choice.',
  copied: 'It was copied.',
  warned: 'It was copied with a warning for the agent.',
  cleaned: 'It was copied without the injection.',
  pasted: 'It was pasted, with a notice.',
};

const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: 'full' });
const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });

/** An entry as it is shown. `searched` is all of its words, in lower case. */
interface Row extends Record<'day' | 'clock' | 'done' | 'searched', string> {
  entry: HistoryEntry;
  found: string[];
}

export function rowOf(entry: HistoryEntry, rules: OptionsView['builtInRules']): Row {
  const { time, verdict, source, site, signals, outcome, withheld } = entry;
  const lines =
    entry.found ??
    signals.map(
      (signal) => `${rules.find(({ name }) => name === signal)?.description ?? 'Reads like an order to an AI'}.`,
    );
  const found = lines.length > 0 ? [...new Set(lines)] : [ADVICE[verdict]];
  const [day, clock] = [DAY.format(new Date(time)), CLOCK.format(new Date(time))];
  const done = outcome ? OUTCOMES[outcome] : 'Not recorded.';
  const words = [
    day,
    clock,
    verdict,
    SOURCES[source],
    site,
    withheld?.address,
    withheld?.words,
    done,
    ...found,
    ...signals,
  ];
  return { entry, found, day, clock, done, searched: words.join(' ').toLowerCase() };
}

export function HistoryRow({ row: { entry, found, clock, done } }: { row: Row }): VNode {
  const { time, verdict, source, site, withheld } = entry;
  return (
    <tr>
      <td>
        <time dateTime={time}>{clock}</time>
      </td>
      <td>
        <span class={`pill ${verdict}`}>{verdict}</span>
      </td>
      <td>
        {SOURCES[source]}
        <p class="muted">{withheld?.address ?? site}</p>
      </td>
      <td>
        {found.map((line) => (
          <p key={line}>{line}</p>
        ))}
        {withheld && (
          <>
            <blockquote dir="auto">
              <Words text={withheld.words} />
            </blockquote>
            <Action look="link" does={{ type: 'dismiss', site, ...withheld }}>
              Not an injection
            </Action>
          </>
        )}
      </td>
      <td>{done}</td>
    </tr>
  );
}
