import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { RuleFile } from '../../schema/settings';
import { Fault } from '../action';
import { textOf } from './files';

interface FileButtonProps {
  label: string;
  accept: string;
  multiple?: boolean;
  /** Resolves to a sentence that says what was done. */
  onFiles(files: RuleFile[]): Promise<string>;
}

export function FileButton({ label, accept, multiple, onFiles }: FileButtonProps): VNode {
  const input = useRef<HTMLInputElement>(null);
  const [outcome, setOutcome] = useState<{ done?: string; error?: string }>({});
  const take = async (chooser: HTMLInputElement): Promise<void> => {
    const chosen = [...(chooser.files ?? [])];
    // Or choosing the same file again, once it is corrected, would fire no event.
    chooser.value = '';
    if (chosen.length === 0) return;
    setOutcome({});
    try {
      const files = await Promise.all(chosen.map(async (file) => ({ name: file.name, source: await textOf(file) })));
      setOutcome({ done: await onFiles(files) });
    } catch (error) {
      setOutcome({ error: `Nothing was imported. ${(error as Error).message}` });
    }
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
      <button type="button" onClick={() => input.current?.click()}>
        {label}
      </button>
      {outcome.done && (
        <p role="status" class="done">
          {outcome.done}
        </p>
      )}
      <Fault message={outcome.error} />
    </>
  );
}
