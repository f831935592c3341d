import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { type HistoryEntry, historyEntrySchema, MAX_HISTORY_ENTRIES } from '../../schema/history';
import type { OptionsView } from '../../schema/views';
import { ADVICE } from '../../text/labels';
import { Action, Fault } from '../action';
import { askWorker, useWorker } from '../ask-worker';
import { Words } from '../words';
import { download } from './files';

const SOURCES: Record<HistoryEntry['source'], string> = {
  page: 'A page',
  selection: 'A selection',
  copy: 'A copy',
  paste: 'A paste',
  text: 'Text in the popup',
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

export function HistoryPanel({ rules }: { rules: OptionsView['builtInRules'] }): VNode {
  const foundIn = ({ found, signals, verdict }: HistoryEntry): string[] => {
    const lines =
      found ??
      signals.map(
        (signal) => `${rules.find(({ name }) => name === signal)?.description ?? 'Reads like an order to an AI'}.`,
      );
    return lines.length > 0 ? [...new Set(lines)] : [verdict === 'PASS' ? 'No injection was found.' : ADVICE[verdict]];
  };
  const { value: all = [], error } = useWorker({ type: 'history' }, 'local');
  const [filter, setFilter] = useState({ verdict: '', source: '', words: '' });
  const shown = all.filter(
    (entry) =>
      entry.verdict.startsWith(filter.verdict) &&
      entry.source.startsWith(filter.source) &&
      [entry.site, ...entry.signals, ...foundIn(entry)]
        .join(' ')
        .toLowerCase()
        .includes(filter.words.trim().toLowerCase()),
  );
  const choice = (key: 'verdict' | 'source', label: string): VNode => (
    <label class="row">
      {label}
      <select value={filter[key]} onChange={(event) => setFilter({ ...filter, [key]: event.currentTarget.value })}>
        <option value="">any</option>
        {historyEntrySchema.shape[key].options.map((option) => (
          <option key={option}>{option}</option>
        ))}
      </select>
    </label>
  );
  const clear = async (): Promise<void> => {
    if (confirm('Clear the whole history?')) await askWorker({ type: 'clearHistory' });
  };
  return (
    <section>
      <h2 class="step">History</h2>
      <p class="muted">
        The last {MAX_HISTORY_ENTRIES.toLocaleString('en')} alarms and requested screens, on this computer only. It
        holds no page text and no address beyond the site. Private windows leave none.
      </p>
      <div class="row">
        {choice('verdict', 'Verdict')}
        {choice('source', 'Source')}
        <label class="row">
          Site or words
          <input
            type="search"
            value={filter.words}
            onInput={(event) => setFilter({ ...filter, words: event.currentTarget.value })}
          />
        </label>
      </div>
      <div class="measure">
        <p role="status">
          {shown.length} of {all.length} shown
        </p>
        <Action
          does={async () =>
            download('page-canary-history.jsonl', shown.map((entry) => `${JSON.stringify(entry)}\n`).join(''))
          }
        >
          Export as JSON Lines
        </Action>
        <Action does={clear}>Clear</Action>
      </div>
      <Fault message={error} />
      {shown.length > 0 && (
        <table class="log">
          <thead>
            <tr>
              {['Time', 'Verdict', 'Source', 'What was found', 'What was done'].map((title) => (
                <th key={title} scope="col">
                  {title}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map((entry) => (
              <Row key={entry.time + entry.hash} entry={entry} found={foundIn(entry)} />
            ))}
          </tbody>
        </table>
      )}
    </section>
  );
}

function Row({
  entry: { time, verdict, source, site, outcome, withheld },
  found,
}: {
  entry: HistoryEntry;
  found: string[];
}): VNode {
  return (
    <tr>
      <td>
        <time dateTime={time}>
          {new Date(time).toLocaleString(undefined, { dateStyle: 'short', timeStyle: 'short' })}
        </time>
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
      <td>{outcome ? OUTCOMES[outcome] : 'Not recorded.'}</td>
    </tr>
  );
}
