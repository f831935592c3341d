import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { RuleFile } from '../../schema/settings';
import { Fault } from '../action';
import { textOf } from './files';
import type { Proposal } from './imports';

interface FileButtonProps {
  label: string;
  accept: string;
  multiple?: boolean;
  /** Resolves to a sentence that says what was done, or to a choice that must be made first. */
  onFiles(files: RuleFile[]): Promise<Proposal | string>;
}

const CANCEL: Proposal['choices'][number] = ['Cancel', async () => 'Nothing was imported.'];

const showWhole = (element: HTMLElement | null): void => void element?.scrollIntoView({ block: 'nearest' });

export function FileButton({ label, accept, multiple, onFiles }: FileButtonProps): VNode {
  const input = useRef<HTMLInputElement>(null);
  const [outcome, setOutcome] = useState<{ done?: string; proposal?: Proposal; error?: string }>({});
  const button = useRef<HTMLButtonElement>(null);
  const attempt = async (work: () => Promise<Proposal | string>, standing?: Proposal): Promise<void> => {
    try {
      const result = await work();
      setOutcome(typeof result === 'string' ? { done: result } : { proposal: result });
      button.current?.focus({ preventScroll: true });
    } catch (error) {
      setOutcome({ proposal: standing, error: `Nothing was imported. ${(error as Error).message}` });
    }
  };
  const { proposal } = outcome;
  const take = async (chooser: HTMLInputElement): Promise<void> => {
    const chosen = [...(chooser.files ?? [])];
    // Or choosing the same file again, once it is corrected, would fire no event.
    chooser.value = '';
    if (chosen.length === 0) return;
    setOutcome({});
    await attempt(async () =>
      onFiles(await Promise.all(chosen.map(async (file) => ({ name: file.name, source: await textOf(file) })))),
    );
  };
  return (
    <>
      <input
        ref={input}
        type="file"
        hidden
        aria-label={label}
        accept={accept}
        multiple={multiple}
        onChange={(event) => take(event.currentTarget)}
      />
      <button ref={button} type="button" onClick={() => input.current?.click()}>
        {label}
      </button>
      {proposal && (
        <section ref={showWhole} class="banner proposal" role="status" aria-label="What the import would change">
          {proposal.warning && (
            <p class="warning">
              <strong>{proposal.warning}</strong>
            </p>
          )}
          <p>{proposal.title}</p>
          <ul>
            {proposal.changes.map((change) => (
              <li key={change}>{change}</li>
            ))}
          </ul>
          <div class="row">
            {[...proposal.choices, CANCEL].map(([choice, act]) => (
              <button key={choice} type="button" onClick={() => attempt(act, proposal)}>
                {choice}
              </button>
            ))}
          </div>
        </section>
      )}
      {outcome.done && (
        <p role="status" class="done">
          {outcome.done}
        </p>
      )}
      <Fault message={outcome.error} />
    </>
  );
}
