import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { historyEntrySchema, MAX_HISTORY_ENTRIES } from '../../schema/history';
import type { OptionsView } from '../../schema/views';
import { Action, Fault } from '../action';
import { askWorker, useWorker } from '../ask-worker';
import { download } from './files';
import { HistoryRow, rowOf, SOURCES } from './history-row';

const PAGE_SIZE = 50;

export function HistoryPanel({ view: { builtInRules, settings } }: { view: OptionsView }): VNode {
  const { value: all = [], error } = useWorker({ type: 'history' }, 'local');
  const [filter, setFilter] = useState({ verdict: '', source: '', words: '', page: 0 });
  const sought = filter.words.toLowerCase().split(/\s+/);
  const rows = useMemo(() => all.map((entry) => rowOf(entry, builtInRules)), [all]);
  const shown = rows.filter(
    ({ entry, searched }) =>
      entry.verdict.startsWith(filter.verdict) &&
      entry.source.startsWith(filter.source) &&
      sought.every((word) => searched.includes(word)),
  );
  const pages = Math.max(1, Math.ceil(shown.length / PAGE_SIZE));
  const page = Math.min(filter.page, pages - 1);
  const days = Map.groupBy(shown.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE), ({ day }) => day);
  const choice = (key: 'verdict' | 'source', label: string): VNode => (
    <label class="row">
      {label}
      <select
        value={filter[key]}
        onChange={(event) => setFilter({ ...filter, page: 0, [key]: event.currentTarget.value })}
      >
        <option value="">Any</option>
        {historyEntrySchema.shape[key].options.map((option) => (
          <option key={option} value={option}>
            {SOURCES[option as keyof typeof SOURCES] ?? option}
          </option>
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
        The last {MAX_HISTORY_ENTRIES.toLocaleString('en')} alarms and requested screens, on this computer only.{' '}
        {settings.agent_browser
          ? 'Since an agent uses this browser, it also holds the address and the words of all that was withheld.'
          : 'It holds no page text and no address beyond the site.'}{' '}
        Private windows leave none.
      </p>
      <div class="row">
        {choice('verdict', 'Verdict')}
        {choice('source', 'Source')}
        <label class="row">
          Search
          <input
            type="search"
            value={filter.words}
            onInput={(event) => setFilter({ ...filter, page: 0, words: event.currentTarget.value })}
          />
        </label>
      </div>
      <div class="measure">
        <p role="status">
          {shown.length} of {all.length} shown
        </p>
        <Action
          does={async () =>
            download('page-canary-history.jsonl', shown.map(({ entry }) => `${JSON.stringify(entry)}\n`).join(''))
          }
        >
          Export as JSON Lines
        </Action>
        <Action does={clear}>Clear</Action>
      </div>
      <Fault message={error} />
      {[...days].map(([day, ofDay]) => (
        <table key={day} class="log">
          <caption>{day}</caption>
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
            {ofDay.map((row) => (
              <HistoryRow key={row.entry.time + row.entry.hash} row={row} />
            ))}
          </tbody>
        </table>
      ))}
      {pages > 1 && (
        <div class="row">
          <button type="button" disabled={page === 0} onClick={() => setFilter({ ...filter, page: page - 1 })}>
            Newer
          </button>
          Page {page + 1} of {pages}
          <button type="button" disabled={page === pages - 1} onClick={() => setFilter({ ...filter, page: page + 1 })}>
            Older
          </button>
        </div>
      )}
    </section>
  );
}
