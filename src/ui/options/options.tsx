import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { Fault } from '../action';
import { useWorker } from '../ask-worker';
import { HistoryPanel } from './history-panel';
import { RulesPanel } from './rules-panel';
import { SettingsPanel } from './settings-panel';

const PANELS = ['Settings', 'Rules', 'History'] as const;

export function Options(): VNode {
  const [panel, setPanel] = useState(PANELS.find((name) => `#${name}` === location.hash) ?? 'Settings');
  useEffect(() => history.replaceState(null, '', `#${panel}`), [panel]);
  const { value: view, error } = useWorker({ type: 'options' }, 'local');
  return (
    <main>
      <h1>
        <img src="/icons/128.png" alt="" width="44" height="44" /> Page Canary options
      </h1>
      <nav aria-label="Views">
        {PANELS.map((name) => (
          <button key={name} type="button" aria-current={name === panel} onClick={() => setPanel(name)}>
            {name}
          </button>
        ))}
        <a href="/file.html">Screen a file</a>
      </nav>
      <Fault message={error} />
      {/* Only hidden, so that a key being typed or an import being weighed outlasts a look at another panel. */}
      <div hidden={panel !== 'Settings'} class="stack spaced">
        {view && <SettingsPanel view={view} />}
      </div>
      <div hidden={panel !== 'Rules'} class="stack spaced">
        {view && <RulesPanel view={view} />}
      </div>
      {panel === 'History' && view && <HistoryPanel view={view} />}
    </main>
  );
}
