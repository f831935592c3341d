import { useEffect, useState } from 'preact/hooks';
import { browser } from 'wxt/browser';
import type { Envelope, FromUi, ReplyTo, UiReplies } from '../schema/protocol';

export async function askWorker<M extends FromUi>(message: M): Promise<ReplyTo<UiReplies, M['type']>> {
  const reply: Envelope<ReplyTo<UiReplies, M['type']>> = await browser.runtime.sendMessage(message);
  if (reply.error !== undefined) throw new Error(reply.error);
  return reply.value;
}

/** The worker's answer to a message, asked again whenever a storage area or the settings change or, given a number, that often. */
export function useWorker<M extends FromUi>(
  message: M,
  again?: 'local' | 'session' | 'settings' | number,
): { value?: ReplyTo<UiReplies, M['type']>; error?: string; isLoading?: boolean; reload(): void } {
  const [state, setState] = useState<{ value?: ReplyTo<UiReplies, M['type']>; error?: string; isLoading?: boolean }>(
    {},
  );
  const [loads, setLoads] = useState(0);
  const key = JSON.stringify(message);
  useEffect(() => {
    let latest = 0;
    const load = async (): Promise<void> => {
      const turn = ++latest;
      if (again === 'settings') setState((last) => ({ ...last, isLoading: true }));
      const next = await askWorker(JSON.parse(key) as M).then(
        (value) => ({ value }),
        (error: Error) => ({ error: error.message }),
      );
      if (turn === latest) setState(next);
    };
    const onChanged = (changes: object, area: string): void =>
      void ((area === again || (again === 'settings' && 'settings' in changes)) && load());
    const timer = typeof again === 'number' ? setInterval(load, again) : undefined;
    void load();
    browser.storage.onChanged.addListener(onChanged);
    return () => {
      latest++;
      clearInterval(timer);
      browser.storage.onChanged.removeListener(onChanged);
    };
  }, [key, again, loads]);
  return { ...state, reload: () => setLoads((count) => count + 1) };
}
