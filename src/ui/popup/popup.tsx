import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { browser } from 'wxt/browser';
import { useWorker } from '../ask-worker';
import { Banner } from '../verdict';
import { ContextPanel } from './context-panel';
import { FilePanel } from './file-panel';
import { HiddenPanel } from './hidden-panel';
import { PagePanel } from './page-panel';
import { PastePanel } from './paste-panel';

const PANELS = ['This page', 'Hidden text', 'Paste text', 'File', 'Context check'] as const;

/** The active tab, or the one named by `?tab=` when the popup is opened as a page. */
export async function targetTabId(): Promise<number> {
  const named = new URLSearchParams(location.search).get('tab');
  if (named) return Number(named);
  const [active] = await browser.tabs.query({ active: true, currentWindow: true });
  return active?.id ?? browser.tabs.TAB_ID_NONE;
}

export function Popup({ tabId }: { tabId: number }): VNode {
  const [panel, setPanel] = useState<(typeof PANELS)[number]>('This page');
  const { value, error } = useWorker({ type: 'status', tabId }, 'session');
  return (
    <>
      <header>
        <img src="/icons/48.png" alt="" width="22" height="22" />
        <h1>Page Canary</h1>
        <span class="site">{value?.site}</span>
        <a href="/options.html" target="_blank" rel="noopener">
          Options
        </a>
      </header>
      <nav aria-label="Views">
        {PANELS.map((name) => (
          <button key={name} type="button" aria-current={name === panel} onClick={() => setPanel(name)}>
            {name}
          </button>
        ))}
      </nav>
      <main>
        {panel === 'This page' && value && <PagePanel tabId={tabId} {...value} />}
        {panel === 'This page' && !value && !error && <Banner title="Screening…" />}
        {panel === 'This page' && error && (
          <Banner title="Not screened">
            <p>{error}</p>
          </Banner>
        )}
        {panel === 'Hidden text' && <HiddenPanel tabId={tabId} />}
        {panel === 'Context check' && <ContextPanel tabId={tabId} answer={value?.answer} />}
        <div hidden={panel !== 'Paste text'} class="stack">
          <PastePanel tabId={tabId} />
        </div>
        <div hidden={panel !== 'File'} class="stack">
          <FilePanel tabId={tabId} onDrop={() => setPanel('File')} />
        </div>
      </main>
    </>
  );
}
