import type { VNode } from 'preact';
import { FilePanel } from './popup/file-panel';

export function FilePage({ tabId }: { tabId: number }): VNode {
  return (
    <main>
      <h1>
        <img src="/icons/128.png" alt="" width="44" height="44" /> Screen a file
      </h1>
      <p>Check a file before you give it to an agent. It is read on this computer, hidden text included.</p>
      <FilePanel tabId={tabId} />
    </main>
  );
}
