import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import * as z from 'zod';
import { withChanges, withListChanges } from '../../schema/config';
import { settingsSchema } from '../../schema/settings';
import type { OptionsView } from '../../schema/views';
import { Fault } from '../action';
import { askWorker } from '../ask-worker';
import { useDraft } from './drafts';
import { FIELDS, type FieldKey, valueIn } from './fields';
import { notASite, widerSites } from './sites';

/** `over` is the stored value that it was typed over. */
const draftSchema = z.object({
  typed: z.union([z.string(), z.boolean()]),
  over: z.string(),
  error: z.string().optional(),
});
type Draft = z.infer<typeof draftSchema>;

/** One setting, checked and saved as it is changed. What was typed stays until it is valid. */
export function Setting({ name, view }: { name: FieldKey; view: OptionsView }): VNode {
  const { label, help, choices } = FIELDS[name];
  const value = valueIn(view.settings, name);
  const [draft, setDraft] = useDraft(name, draftSchema);
  const [isSaved, setSaved] = useState(false);
  const over = JSON.stringify(value);
  const pending = draft?.over === over ? draft : undefined;
  // A draft stands until the stored value moves on, and must not return if that value does.
  const wasSent = useRef(false);
  if (draft && !pending) setDraft(wasSent.current ? undefined : rebased(draft, value));
  const isManaged = view.managed.includes(name);

  const save = async (typed: string | boolean): Promise<void> => {
    const changes = { [name]: typeof typed === 'string' ? fromTyped(typed, value) : typed };
    wasSent.current = true;
    const error =
      notASite(name, typed, value) ??
      settingsSchema.safeParse(withChanges({}, changes)).error?.issues[0]?.message ??
      (await askWorker({ type: 'changeSettings', changes }).catch(({ message }: Error) => message));
    setSaved(!error);
    // A value that was saved as it stood before, but for spaces or capitals, changes nothing that would end the draft.
    if (error)
      setDraft({ typed: typeof typed === 'string' ? typed : Boolean(value), over, error: `Not saved. ${error}` });
    else if (JSON.stringify(valueIn(settingsSchema.parse(withChanges({}, changes)), name)) === over)
      setDraft(undefined);
  };
  const stored = String(Array.isArray(value) ? value.join('\n') : value);
  const typed = String(pending?.typed ?? stored);
  const isUnsaved = typeof value !== 'boolean' && !choices && typed !== stored && !isSaved && !pending?.error;
  const wider = widerSites(name, typed);
  const common = {
    id: name,
    disabled: isManaged,
    'aria-invalid': Boolean(pending?.error),
    'aria-describedby': `${name}-help ${name}-fault`,
  };
  const text = {
    ...common,
    value: typed,
    onInput({ currentTarget }: { currentTarget: { value: string } }) {
      setSaved(false);
      wasSent.current = false;
      setDraft({ typed: currentTarget.value, over });
    },
    onChange: ({ currentTarget }: { currentTarget: { value: string } }) =>
      widerSites(name, currentTarget.value).length === 0 && save(currentTarget.value),
  };
  const tick = (checked: boolean): void => {
    setDraft({ typed: checked, over });
    void save(checked);
  };
  return (
    <div class="setting">
      <div>
        <label for={name}>{label}</label>
        <p id={`${name}-help`} class="muted">
          {isManaged && <strong>Set by your organisation. </strong>}
          {help}
        </p>
      </div>
      <span role="status" class="done">
        {isSaved && 'Saved'}
        {isUnsaved && wider.length === 0 && (
          <button type="button" aria-describedby={`${name}-help`} onClick={() => save(typed)}>
            Save
          </button>
        )}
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
          {Object.entries(choices).map(([choice, words]) => (
            <option key={choice} value={choice}>
              {words}
            </option>
          ))}
        </select>
      ) : Array.isArray(value) ? (
        <textarea
          {...text}
          rows={2}
          spellcheck={false}
          placeholder={name.endsWith('_sites') ? 'example.com' : undefined}
        />
      ) : (
        <input {...text} type="text" inputMode={typeof value === 'number' ? 'decimal' : 'text'} spellcheck={false} />
      )}
      {wider.length > 0 && (
        <div class="measure reach" role="status">
          <p>
            <strong>Not saved yet.</strong> A site is a whole host, with no path or port. This would cover every page
            and port of {wider.join(' and ')}, and all subdomains.
          </p>
          <button type="button" onClick={() => save(typed)}>
            Cover the whole {wider.length > 1 ? 'sites' : 'site'}
          </button>
        </div>
      )}
      <Fault id={`${name}-fault`} message={pending?.error} />
    </div>
  );
}

/** What was typed in a list outlasts a change to that list elsewhere, as from the popup. */
function rebased({ typed, over }: Draft, value: unknown): Draft | undefined {
  if (!Array.isArray(value)) return undefined;
  const { list } = withListChanges(
    { list: value },
    { list: fromTyped(String(typed), value) },
    { list: JSON.parse(over) },
  );
  return { typed: (list as string[]).join('\n'), over: JSON.stringify(value) };
}

function fromTyped(typed: string, current: unknown): unknown {
  if (Array.isArray(current))
    return typed
      .split('\n')
      .map((line) => line.trim())
      .filter((line) => line !== '');
  return typeof current === 'number' && typed.trim() !== '' ? Number(typed) : typed.trim();
}
