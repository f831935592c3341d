import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { FromUi } from '../schema/protocol';
import { askWorker } from './ask-worker';

interface ActionProps {
  /** A message for the worker, or any other work. */
  does: FromUi | (() => Promise<unknown>);
  look?: 'primary' | 'link';
  label?: string;
  children: ComponentChildren;
}

/** A button whose failure is shown beside it. */
export function Action({ does, look, label, children }: ActionProps): VNode {
  const [error, setError] = useState<string>();
  const button = useRef<HTMLButtonElement>(null);
  // Many take themselves away, and the keyboard must not be left at the top of the page.
  useLayoutEffect(() => {
    const { current } = button;
    return () => {
      const around = current === document.activeElement ? current?.closest<HTMLElement>('section, main') : undefined;
      around?.setAttribute('tabindex', '-1');
      around?.focus({ preventScroll: true });
    };
  }, []);
  const run = ({ detail }: MouseEvent): void => {
    // The second click of a double click would land on whatever took this button's place.
    if (detail > 1) return;
    setError(undefined);
    (typeof does === 'function' ? does() : askWorker(does)).catch(({ message }: Error) => setError(message));
  };
  return (
    <>
      <button ref={button} type="button" class={look} aria-label={label} onClick={run}>
        {children}
      </button>
      <Fault message={error} />
    </>
  );
}

export function Fault({ message, id }: { message?: string; id?: string }): VNode | null {
  return message ? (
    <p role="alert" class="fault" id={id}>
      {message}
    </p>
  ) : null;
}
