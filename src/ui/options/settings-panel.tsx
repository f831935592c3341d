import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { RuleFile } from '../../schema/settings';
import type { OptionsView } from '../../schema/views';
import { Action, Fault } from '../action';
import { askWorker } from '../ask-worker';
import { CanarySetUp } from '../canary-set-up';
import { Banner } from '../verdict';
import { FIELDS, type Field, type FieldKey } from './fields';
import { FileButton } from './file-button';
import { download } from './files';
import { importSettings } from './imports';
import { Setting } from './setting';

const KEYS = Object.keys(FIELDS) as FieldKey[];
const ADVANCED: Field['group'][] = [
  'Screening',
  'Canary model',
  'Recall',
  'LLM questions',
  'Remote models',
  'Command line',
];

export function SettingsPanel({ view }: { view: OptionsView }): VNode {
  const { remoteHosts, invalid, settings } = view;
  return (
    <>
      {remoteHosts.length > 0 && (
        <Banner tone="trouble pinned" title="Text leaves this computer">
          <p>
            {settings.remote_automatic ? 'Parts of the pages that you open go' : 'What you ask to have screened goes'}{' '}
            to {remoteHosts.join(' and ')}.
          </p>
        </Banner>
      )}
      <Fault
        message={
          invalid.length > 0
            ? `These stored settings are not valid, so their defaults apply until you set them again: ${invalid.join(', ')}.`
            : undefined
        }
      />
      <Group name="Sites" view={view} />
      <section>
        <h2 class="step">Checks</h2>
        <CanarySetUp />
      </section>
      <Group name="Protection" view={view} />
      <details class="advanced">
        <summary>Advanced</summary>
        <div class="stack spaced">
          {ADVANCED.map((name) => (
            <Group key={name} name={name} view={view} />
          ))}
          <div class="row">
            <Action does={resetAdvanced}>Reset the advanced settings</Action>
          </div>
        </div>
      </details>
      <section>
        <h2 class="step">Export and import</h2>
        <p class="muted">
          One file holds your settings, site lists, dismissed findings and rules, and never a key. An import shows what
          it would change first. The command line reads the same file from{' '}
          <code>~/.config/page-canary/config.json</code>.
        </p>
        <div class="row">
          <Action does={async () => download('config.json', await askWorker({ type: 'export' }))}>Export</Action>
          <FileButton label="Import" accept=".json" onFiles={([file]) => importSettings(file as RuleFile)} />
        </div>
      </section>
    </>
  );
}

function Group({ name, view }: { name: Field['group']; view: OptionsView }): VNode {
  const { llm_provider } = view.settings;
  return (
    <section>
      <h2 class="step">{name}</h2>
      {KEYS.filter((key) => FIELDS[key].group === name).map((key) => (
        <Setting key={key} name={key} view={view} />
      ))}
      {name === 'LLM questions' && llm_provider !== 'ollama' && <ApiKey key={llm_provider} isStored={view.hasKey} />}
    </section>
  );
}

async function resetAdvanced(): Promise<void> {
  const keys = KEYS.filter((key) => ADVANCED.includes(FIELDS[key].group)).map((key) => key.replace(/\..*/, ''));
  if (confirm('Put every setting under Advanced back to its default? Your sites, rules and keys stay.'))
    await askWorker({ type: 'resetSettings', keys });
}

/** A stored key is never sent back to this page. */
function ApiKey({ isStored }: { isStored: boolean }): VNode {
  const [key, setKey] = useState('');
  const store = (value: string) => async (): Promise<void> => {
    if (/[^!-~]/.test(value.trim())) throw new Error('A key has no spaces or accented letters. Copy it again.');
    await askWorker({ type: 'saveKey', key: value });
    setKey('');
  };
  return (
    <div class="setting">
      <div>
        <label for="key">API key</label>
        <p class="muted">
          {isStored ? 'A key is stored.' : 'No key is stored.'} A key goes only to the address that it was saved for.
        </p>
      </div>
      <span>
        {key !== '' && <Action does={store(key)}>Save key</Action>}
        {key === '' && isStored && <Action does={store('')}>Remove key</Action>}
      </span>
      <input
        id="key"
        type="password"
        autocomplete="off"
        value={key}
        onInput={(event) => setKey(event.currentTarget.value)}
      />
    </div>
  );
}
