import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { browser } from 'wxt/browser';
import { CanarySetUp } from '../canary-set-up';

const VERDICTS = [
  ['PASS', 'No injection was found.'],
  ['FLAG', 'Something may steer an agent. Treat the text as data.'],
  ['BLOCK', 'The page tries to give orders to an AI. Hidden ones are withheld from agents.'],
  ['DEGRADED', 'Nothing was found, but a check could not run. The icon shows a question mark.'],
] as const;

export function Welcome(): VNode {
  return (
    <main>
      <h1>
        <img src="/icons/128.png" alt="" width="44" height="44" /> Page Canary
      </h1>
      <p>
        It reads each page that you open, hidden text included, and tells you whether the page is trying to give orders
        to your AI agent.
      </p>
      <section aria-label="What is on">
        <CanarySetUp />
      </section>
      <section>
        <h2 class="step">Pin the icon</h2>
        <p>
          Click the puzzle piece beside the address bar, then the pin beside Page Canary. The icon then shows each
          page's verdict.
        </p>
        <PinPicture />
        <dl>
          {VERDICTS.map(([verdict, meaning]) => (
            <div key={verdict}>
              <dt class={`pill ${verdict}`}>{verdict}</dt>
              <dd>{meaning}</dd>
            </div>
          ))}
        </dl>
      </section>
      <section>
        <h2 class="step">Copy for your agent</h2>
        <Shortcut />
      </section>
      <p>
        Sites, rules, history and every setting are on the <a href="/options.html">options page</a>.
      </p>
    </main>
  );
}

function PinPicture(): VNode {
  return (
    <div
      class="toolbar"
      role="img"
      aria-label="The browser's toolbar, with the extensions menu open and a pin beside Page Canary"
    >
      <span class="address">example.com</span>
      <svg class="target" viewBox="0 0 24 24" aria-hidden="true">
        <path d="M4 7h5V6a2 2 0 0 1 4 0v1h5v5h1a2 2 0 0 1 0 4h-1v5H4v-5a2 2 0 0 0 0-4z" />
      </svg>
      <span class="menu">
        <img src="/icons/32.png" alt="" width="18" height="18" /> Page Canary
        <svg class="target" viewBox="0 0 24 24" aria-hidden="true">
          <path d="M8 4h8M9 4v7l-3 4h12l-3-4V4M12 15v6" />
        </svg>
      </span>
    </div>
  );
}

function Shortcut(): VNode {
  const [shortcut, setShortcut] = useState<string>();
  useEffect(() => {
    void browser.commands
      .getAll()
      .then((commands) => setShortcut(commands.find(({ name }) => name === 'copy')?.shortcut));
  }, []);
  return (
    <p>
      {shortcut ? <kbd>{shortcut}</kbd> : "The shortcut that you set on the browser's extensions page"} copies the
      selection, or the whole page, as screened Markdown with no hidden text. The right-click menu has the same, and
      "Screen selection".
    </p>
  );
}
