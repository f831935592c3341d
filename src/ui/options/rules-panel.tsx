import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { RuleFile } from '../../schema/settings';
import type { OptionsView } from '../../schema/views';
import { Action, Fault } from '../action';
import { askWorker } from '../ask-worker';
import { Banner } from '../verdict';
import { Words } from '../words';
import { useDraft } from './drafts';
import { FileButton } from './file-button';
import { importRules } from './imports';
import { draftSchema, RuleEditor } from './rule-editor';

export function RulesPanel({ view }: { view: OptionsView }): VNode {
  return (
    <>
      {!view.settings.enable_keywords && (
        <Banner tone="trouble" title="Rules are switched off">
          <p>No rule on this page is used, yours or built in.</p>
          <div class="row">
            <Action does={{ type: 'changeSettings', changes: { enable_keywords: true } }}>Switch rules on</Action>
          </div>
        </Banner>
      )}
      <OwnRules view={view} />
      <Dismissed view={view} />
      <BuiltInRules view={view} />
    </>
  );
}

function OwnRules({ view: { rules: files, ruleWarnings } }: { view: OptionsView }): VNode {
  const [editing, setEditing] = useDraft('rule', draftSchema);
  const remove = (file: RuleFile) => async (): Promise<void> => {
    if (confirm(`Delete ${file.name} and its rules?`))
      await askWorker({ type: 'saveRules', files: [], replaces: [file] });
  };
  return (
    <section>
      <h2 class="step">Your rules</h2>
      {editing ? (
        <RuleEditor file={editing} stored={files} onEdit={setEditing} onClose={() => setEditing(undefined)} />
      ) : (
        <>
          {files.length === 0 && <p class="muted">You have none yet. Rules are written in NOVA's .nov language.</p>}
          {files.map((file) => (
            <div key={file.name} class="measure">
              <p>{file.name}</p>
              <button
                type="button"
                aria-label={`Edit ${file.name}`}
                onClick={() => setEditing({ ...file, saved: file.source })}
              >
                Edit
              </button>
              <Action label={`Delete ${file.name}`} does={remove(file)}>
                Delete
              </Action>
            </div>
          ))}
          {ruleWarnings.map(({ message }) => (
            <p key={message} class="warning">
              <strong>Warning.</strong> {message}
            </p>
          ))}
          <div class="row">
            <button type="button" onClick={() => setEditing(starterFile(files))}>
              Write a rule
            </button>
            <FileButton label="Import .nov files" accept=".nov" multiple onFiles={importRules} />
          </div>
        </>
      )}
    </section>
  );
}

function starterFile(files: RuleFile[]): RuleFile {
  let number = 1;
  while (files.some(({ name }) => name === `my-rules-${number}.nov`)) number++;
  const source = `rule MyRule${number}
{
    meta:
        description = "Asks for the staff list"
        severity = "high"

    keywords:
        $ask = /send (me )?the staff list/i

    condition:
        $ask
}
`;
  return { name: `my-rules-${number}.nov`, source };
}

function Dismissed({ view: { settings } }: { view: OptionsView }): VNode {
  const groups = Map.groupBy(settings.dismissed, ({ site, words }) => `${site} ${words}`);
  return (
    <section>
      <h2 class="step">Not an injection</h2>
      {groups.size === 0 && <p class="muted">Findings that you dismiss in the popup are listed here.</p>}
      {[...groups].map(([caption, group]) => (
        <div key={caption} class="measure">
          <p dir="auto">
            <Words text={group[0]?.words ?? ''} /> <code>{group[0]?.site}</code>
          </p>
          <Action
            does={{
              type: 'changeSettings',
              changes: { dismissed: settings.dismissed.filter((entry) => !group.includes(entry)) },
              was: { dismissed: settings.dismissed },
            }}
          >
            Undo
          </Action>
        </div>
      ))}
    </section>
  );
}

function BuiltInRules({ view: { builtInRules, settings, managed } }: { view: OptionsView }): VNode {
  // Quick clicks must build on each other, not on the last list that came back.
  const [chosen, setChosen] = useState<string[]>();
  const [error, setError] = useState<string>();
  if (chosen?.join() === settings.disabled_rules.join()) setChosen(undefined);
  const disabled = chosen ?? settings.disabled_rules;
  const toggle = (name: string, isOn: boolean): void => {
    const disabled_rules = [...disabled.filter((other) => other !== name), ...(isOn ? [] : [name])];
    setChosen(disabled_rules);
    askWorker({ type: 'changeSettings', changes: { disabled_rules }, was: { disabled_rules: disabled } }).catch(
      ({ message }: Error) => {
        setChosen(undefined);
        setError(message);
      },
    );
  };
  return (
    <section>
      <h2 class="step">Built-in rules</h2>
      <Fault message={error} />
      {[...Map.groupBy(builtInRules, ({ category }) => category)].map(([category, rules]) => (
        <fieldset key={category} disabled={managed.includes('disabled_rules')}>
          <legend>{category.replaceAll('_', ' ')}</legend>
          {rules.map(({ name, description }) => (
            <label key={name}>
              <input
                type="checkbox"
                checked={!disabled.includes(name)}
                onChange={(event) => toggle(name, event.currentTarget.checked)}
              />
              <span>
                {description} <code>{name}</code>
              </span>
            </label>
          ))}
        </fieldset>
      ))}
    </section>
  );
}
