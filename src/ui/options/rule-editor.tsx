import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import * as z from 'zod';
import { namesake } from '../../rules/merge';
import { isAlarm } from '../../schema/alarm';
import type { UiReplies } from '../../schema/protocol';
import { type RuleFile, ruleFileSchema } from '../../schema/settings';
import type { RuleFault } from '../../schema/views';
import { counted } from '../../text/labels';
import { Action, Fault } from '../action';
import { askWorker } from '../ask-worker';
import { Findings } from '../findings';
import { Banner, VerdictBanner } from '../verdict';
import { useDraft } from './drafts';
import { Highlighted } from './highlight';

const TYPING_PAUSE_MS = 200;

/** `saved` and `savedName` are the file's text and name when the editing began. */
export const draftSchema = ruleFileSchema.extend({ saved: z.string().optional(), savedName: z.string().optional() });
type Draft = z.infer<typeof draftSchema>;

interface RuleEditorProps {
  file: Draft;
  stored: RuleFile[];
  onEdit(file: Draft): void;
  onClose(): void;
}

export function RuleEditor({ file, stored, onEdit, onClose }: RuleEditorProps): VNode {
  const source = file.source.replace(/\r\n?/g, '\n');
  const [sample = '', setSample] = useDraft('sample', z.string());
  const [trial, setTrial] = useState<UiReplies['tryRules']>();
  const editor = useRef<HTMLTextAreaElement>(null);
  const gutter = useRef<HTMLDivElement>(null);
  const colours = useRef<HTMLPreElement>(null);
  const { saved, savedName = file.name } = file;
  const name = file.name.trim().replace(/(?:\.nov)?$/i, '.nov');
  const files = [...stored.filter((other) => other.name !== savedName), { name, source }];
  const theirs = stored.find((other) => other.name === savedName && other.source !== saved && other.source !== source);
  const replaces = saved === undefined ? [] : [{ name: savedName, source: saved }];
  useEffect(() => {
    let isLatest = true;
    const timer = setTimeout(async () => {
      const result = await askWorker({ type: 'tryRules', files, text: sample });
      if (isLatest) setTrial(result);
    }, TYPING_PAUSE_MS);
    return () => {
      isLatest = false;
      clearTimeout(timer);
    };
  }, [source, sample, name]);

  const save = async (): Promise<void> => {
    if (name === '.nov') throw new Error('Give the file a name.');
    if (name !== savedName && namesake(files.slice(0, -1), name))
      throw new Error(`You already have ${name}. Choose another name.`);
    await askWorker({ type: 'saveRules', files: [{ name, source }], replaces }).then(onClose);
  };
  const lines = source.split('\n');
  const fault = trial?.fault;
  const warnings = trial?.warnings ?? [];
  const first = fault ?? warnings[0];
  const faultLine = first?.file === name ? first.line : undefined;
  const goTo = ({ line, column }: RuleFault): void => {
    const offset = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, column - 1);
    editor.current?.setSelectionRange(offset, offset);
    editor.current?.focus();
  };
  const numbers = (from: number, to: number): string =>
    Array.from({ length: to - from }, (_, index) => `${from + index + 1}\n`).join('');
  return (
    <div class="stack">
      <div class="measure">
        <label class="row">
          File name
          <input
            value={file.name}
            onInput={(event) => onEdit({ ...file, savedName, name: event.currentTarget.value })}
          />
        </label>
        <a href="/syntax.html" target="_blank" rel="noopener">
          How to write a rule
        </a>
      </div>
      <div class="editor">
        <div class="gutter" ref={gutter} aria-hidden="true">
          {numbers(0, faultLine ? faultLine - 1 : lines.length)}
          {faultLine && <mark>{`${faultLine}\n`}</mark>}
          {faultLine && numbers(faultLine, lines.length)}
        </div>
        <pre ref={colours} aria-hidden="true">
          <Highlighted source={source} />
        </pre>
        <textarea
          id="source"
          aria-label={name}
          ref={editor}
          wrap="off"
          spellcheck={false}
          value={source}
          aria-invalid={Boolean(fault)}
          onInput={(event) => onEdit({ ...file, source: event.currentTarget.value })}
          onScroll={({ currentTarget: { scrollLeft, scrollTop } }) => {
            gutter.current?.scrollTo(0, scrollTop);
            colours.current?.scrollTo(scrollLeft, scrollTop);
          }}
        />
      </div>
      {theirs && (
        <Banner tone="FLAG" title={`${name} was saved elsewhere while you were editing`}>
          <p>This is what it holds now. Take what you need of it into your text, or discard your changes.</p>
          <textarea aria-label="The saved version" rows={8} wrap="off" readOnly value={theirs.source} />
          <button type="button" onClick={() => onEdit({ ...file, saved: theirs.source })}>
            Let Save replace it
          </button>
        </Banner>
      )}
      <Fault message={fault?.message} />
      {warnings.map(({ message }) => (
        <p key={message} role="alert" class="warning">
          <strong>Warning.</strong> {message}
        </p>
      ))}
      {trial && !first && (
        <p role="status" class="done">
          {counted(trial.rules, 'rule')}, no errors.
        </p>
      )}
      <div class="row">
        {/* An edit makes a new button, and so clears the error of the last try. */}
        <Action key={name + source} look="primary" does={save}>
          Save
        </Action>
        <button type="button" onClick={onClose}>
          Discard changes
        </button>
        {first && faultLine && (
          <button type="button" onClick={() => goTo(first)}>
            Go to line {faultLine}
          </button>
        )}
      </div>
      <label for="sample">Try it</label>
      <p class="muted">Screens as you type, with this file's rules alone. It asks no "llm:" questions.</p>
      <textarea
        id="sample"
        rows={3}
        dir="auto"
        value={sample}
        onInput={(event) => setSample(event.currentTarget.value)}
      />
      {trial?.report && (
        <VerdictBanner report={trial.report}>
          <p>
            {isAlarm(trial.report.verdict)
              ? 'These rules alarm on this text.'
              : trial.matches?.length
                ? 'A rule matches, but its weight is too low to alarm. Raise its weight or its severity.'
                : 'These rules find nothing in this text.'}
          </p>
        </VerdictBanner>
      )}
      <Findings findings={trial?.matches ?? []} />
    </div>
  );
}
