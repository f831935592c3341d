import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import * as z from 'zod';
import type { UiReplies } from '../../schema/protocol';
import { type RuleFile, ruleFileSchema } from '../../schema/settings';
import type { RuleFault } from '../../schema/views';
import { counted } from '../../text/labels';
import { Action, Fault } from '../action';
import { askWorker } from '../ask-worker';
import { Findings } from '../findings';
import { Banner, VerdictBanner } from '../verdict';
import { useDraft } from './drafts';

const TYPING_PAUSE_MS = 200;

/** `saved` is the file's text when the editing began. */
export const draftSchema = ruleFileSchema.extend({ saved: z.string().optional() });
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
  const { name, saved } = file;
  const files = [...stored.filter((other) => other.name !== name), { name, source }];
  const theirs = stored.find((other) => other.name === name && other.source !== saved && other.source !== source);
  const replaces = saved === undefined ? [] : [{ name, source: saved }];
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
  }, [source, sample]);

  const lines = source.split('\n');
  const fault = trial?.fault;
  const warnings = trial?.warnings ?? [];
  const first = fault ?? warnings[0];
  const faultLine = first?.file === file.name ? first.line : undefined;
  const goTo = ({ line, column }: RuleFault): void => {
    const offset = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, column - 1);
    editor.current?.setSelectionRange(offset, offset);
    editor.current?.focus();
  };
  const numbers = (from: number, to: number): string =>
    Array.from({ length: to - from }, (_, index) => `${from + index + 1}\n`).join('');
  return (
    <div class="stack">
      <label for="source">{file.name}</label>
      <div class="editor">
        <div class="gutter" ref={gutter} aria-hidden="true">
          {numbers(0, faultLine ? faultLine - 1 : lines.length)}
          {faultLine && <mark>{`${faultLine}\n`}</mark>}
          {faultLine && numbers(faultLine, lines.length)}
        </div>
        <textarea
          id="source"
          ref={editor}
          wrap="off"
          spellcheck={false}
          value={source}
          aria-invalid={Boolean(fault)}
          onInput={(event) => onEdit({ ...file, source: event.currentTarget.value })}
          onScroll={(event) => gutter.current?.scrollTo(0, event.currentTarget.scrollTop)}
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
        <Action
          look="primary"
          does={() => askWorker({ type: 'saveRules', files: [{ name, source }], replaces }).then(onClose)}
        >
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
            {trial.report.findings.length > 0
              ? 'These rules alarm on this text.'
              : 'These rules do not alarm on this text.'}
          </p>
        </VerdictBanner>
      )}
      {trial?.report && <Findings findings={trial.report.findings} />}
    </div>
  );
}
