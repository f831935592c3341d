import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { withChanges } from '../../schema/config';
import { type Recall, type Settings, settingsSchema } from '../../schema/settings';
import type { OptionsView } from '../../schema/views';
import { Fault } from '../action';
import { askWorker } from '../ask-worker';
import { FIELDS, type FieldKey } from './fields';

/** One setting, checked and saved as it is changed. What was typed stays until it is valid. */
export function Setting({ name, view }: { name: FieldKey; view: OptionsView }): VNode {
  const { label, help, choices } = FIELDS[name];
  const value = valueIn(view.settings, name);
  const [draft, setDraft] = useState<{ typed: string | boolean; over: string; error?: string; isSaved?: boolean }>();
  const over = JSON.stringify(value);
  const pending = draft?.over === over ? draft : undefined;
  // A draft stands until the stored value moves on, and must not return if that value does.
  if (draft?.over && !pending) setDraft({ ...draft, over: '' });
  const isManaged = view.managed.includes(name);

  const save = async (typed: string | boolean): Promise<void> => {
    const changes = { [name]: typeof typed === 'string' ? fromTyped(typed, value) : typed };
    const error =
      settingsSchema.safeParse(withChanges({}, changes)).error?.issues[0]?.message ??
      (await askWorker({ type: 'changeSettings', changes }).catch(({ message }: Error) => message));
    setDraft(
      error
        ? { typed: typeof typed === 'string' ? typed : Boolean(value), over, error: `Not saved. ${error}` }
        : { typed, over, isSaved: true },
    );
  };
  const common = {
    id: name,
    disabled: isManaged,
    'aria-invalid': Boolean(pending?.error),
    'aria-describedby': `${name}-help ${name}-fault`,
  };
  const text = {
    ...common,
    value: String(pending?.typed ?? (Array.isArray(value) ? value.join('\n') : value)),
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) =>
      setDraft({ typed: currentTarget.value, over, error: pending?.error }),
    onChange: ({ currentTarget }: { currentTarget: { value: string } }) => save(currentTarget.value),
  };
  const tick = (checked: boolean): void => {
    setDraft({ typed: checked, over });
    void save(checked);
  };
  return (
    <div class="setting">
      <div>
        <label for={name}>{label}</label> <code>{name}</code>
        <p id={`${name}-help`} class="muted">
          {isManaged && <strong>Set by your organisation. </strong>}
          {help}
        </p>
      </div>
      <span role="status" class="done">
        {draft?.isSaved && 'Saved'}
      </span>
      {typeof value === 'boolean' ? (
        <input
          {...common}
          type="checkbox"
          checked={Boolean(pending?.typed ?? value)}
          onChange={(event) => tick(event.currentTarget.checked)}
        />
      ) : choices ? (
        <select {...text}>
          {choices.map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </select>
      ) : Array.isArray(value) ? (
        <textarea {...text} rows={3} spellcheck={false} />
      ) : (
        <input {...text} type="text" inputMode={typeof value === 'number' ? 'decimal' : 'text'} spellcheck={false} />
      )}
      <Fault id={`${name}-fault`} message={pending?.error} />
    </div>
  );
}

function valueIn(settings: Settings, name: FieldKey): unknown {
  const [key, inner] = name.split('.') as [keyof Settings, (keyof Recall)?];
  return inner ? settings.recall[inner] : settings[key];
}

function fromTyped(typed: string, current: unknown): unknown {
  if (Array.isArray(current))
    return typed
      .split('\n')
      .map((line) => line.trim())
      .filter((line) => line !== '');
  return typeof current === 'number' && typed.trim() !== '' ? Number(typed) : typed.trim();
}
