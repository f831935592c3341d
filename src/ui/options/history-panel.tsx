import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { type HistoryEntry, historyEntrySchema, MAX_HISTORY_ENTRIES } from '../../schema/history';
import { TIER_LABELS } from '../../text/labels';
import { Action, Fault } from '../action';
import { askWorker, useWorker } from '../ask-worker';
import { download } from './files';

export function HistoryPanel(): VNode {
  const { value: all = [], error } = useWorker({ type: 'history' }, 'local');
  const [filter, setFilter] = useState({ verdict: '', source: '', words: '' });
  const shown = all.filter(
    ({ verdict, source, site, signals }) =>
      verdict.startsWith(filter.verdict) &&
      source.startsWith(filter.source) &&
      [site, ...signals].join(' ').toLowerCase().includes(filter.words.trim().toLowerCase()),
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
          Site or signal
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
              {['Time', 'Verdict', 'Source', 'Site', 'Signals and checks'].map((title) => (
                <th key={title} scope="col">
                  {title}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map((entry) => (
              <Row key={entry.time + entry.hash} entry={entry} />
            ))}
          </tbody>
        </table>
      )}
    </section>
  );
}

function Row({
  entry: { time, verdict, score, source, site, signals, coverage, hash },
}: {
  entry: HistoryEntry;
}): VNode {
  const checks = coverage
    .filter(({ status }) => status !== 'skipped')
    .map(({ tier, status }) => `${TIER_LABELS[tier]} ${status}`);
  return (
    <tr>
      <td>
        <time dateTime={time}>
          {new Date(time).toLocaleString(undefined, { dateStyle: 'short', timeStyle: 'short' })}
        </time>
      </td>
      <td>
        <span class={`pill ${verdict}`}>{verdict}</span> {score > 0 && score}
      </td>
      <td>{source}</td>
      <td>{site}</td>
      <td>
        {signals.join(', ')}
        <p class="muted">
          {checks.join(' · ')} <code title="A salted hash of the text">#{hash.slice(0, 8)}</code>
        </p>
      </td>
    </tr>
  );
}
