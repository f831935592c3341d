import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Fault } from '../action';
import { useWorker } from '../ask-worker';
import { HistoryPanel } from './history-panel';
import { RulesPanel } from './rules-panel';
import { SettingsPanel } from './settings-panel';

const PANELS = ['Settings', 'Rules', 'History'] as const;

export function Options(): VNode {
  const [panel, setPanel] = useState<(typeof PANELS)[number]>('Settings');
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
        <a href="/welcome.html">Set-up and self-test</a>
      </nav>
      <Fault message={error} />
      {view && panel === 'Settings' && <SettingsPanel view={view} />}
      {/* Only hidden, so that a rule being written outlasts a look at the settings. */}
      <div hidden={panel !== 'Rules'} class="stack spaced">
        {view && <RulesPanel view={view} />}
      </div>
      {panel === 'History' && <HistoryPanel />}
    </main>
  );
}
