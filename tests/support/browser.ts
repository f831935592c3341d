import { test as base, expect } from '@playwright/test';
import axe from 'axe-core';
import { LOOPBACK_ONLY, launchWithExtension } from '../../tools/browser/launch';
import { serve } from '../../tools/browser/serve';
import { newestTabId, storeSettings, titleOf } from '../../tools/browser/tabs';

export { expect };

export const NO_SHIELD = { enable_canary: false, gate_tools: false };

/** The built extension in a real browser, with a site to put pages on. */
export async function launch(options = {}) {
  const { context, worker } = await launchWithExtension({ ...options, flags: options.flags ?? [LOOPBACK_ONLY] });
  const home = `chrome-extension://${new URL(worker.url()).host}`;
  const routes = new Map();
  const site = await serve((request, response) => {
    const route = routes.get(new URL(request.url, 'http://host').pathname);
    if (route) route(response, request);
    else response.writeHead(404).end();
  });
  const welcome = context.pages().find((page) => page.url().endsWith('/welcome.html'));
  // An extension page has the worker's APIs, and outlives the worker.
  const inside = await context.newPage();
  await inside.goto(`${home}/popup.html?tab=0`);
  const kept = new Set(context.pages());

  const canary = {
    context,
    worker,
    welcome,
    inside,
    home,
    /** Serves a body, or answers with a function, at a new address. */
    host(body, headers = {}) {
      const path = `/${routes.size}`;
      const send = (response) =>
        response.writeHead(200, { 'content-type': 'text/html; charset=utf-8', ...headers }).end(body);
      routes.set(path, typeof body === 'function' ? body : send);
      return site.origin + path;
    },
    otherSite: (url) => url.replace('127.0.0.1', 'localhost'),
    async visit(url, waitUntil = 'domcontentloaded') {
      const page = await context.newPage();
      await page.goto(url, { waitUntil });
      return tabFor(page, await newestTabId(inside));
    },
    open: (body, headers = {}) => canary.visit(canary.host(body, headers)),
    async page(name) {
      const page = await context.newPage();
      await page.goto(`${home}/${name}.html`);
      return page;
    },
    configure: (settings) => storeSettings(inside, settings),
    send: (message) =>
      inside.evaluate((sent) => chrome.runtime.sendMessage(sent), message).then((reply) => reply.value),
    async clipboard(text = undefined) {
      const page = await context.newPage();
      await context.grantPermissions(['clipboard-read', 'clipboard-write']);
      await page.goto(canary.host('<p>Clipboard</p>'));
      const held = await page.evaluate(
        (value) => (value ? navigator.clipboard.writeText(value) : navigator.clipboard.readText()),
        text,
      );
      await page.close();
      return held?.replaceAll('\r\n', '\n');
    },
    async stopWorker() {
      const session = await context.newCDPSession(inside);
      await session.send('ServiceWorker.enable');
      await session.send('ServiceWorker.stopAllWorkers');
      await session.detach();
    },
    closeTabs: () => Promise.all(context.pages().map((page) => kept.has(page) || page.close())),
    async close() {
      await context.close();
      site.close();
    },
  };

  const liveWorker = () => context.serviceWorkers().at(-1);

  function tabFor(page, id) {
    const tab = {
      page,
      id,
      title: () => titleOf(inside, id),
      shows: (start) =>
        expect.poll(tab.title, { intervals: [30, 60, 100], timeout: 60_000 }).toMatch(new RegExp(`^${start}`)),
      status: () => canary.send({ type: 'status', tabId: id }),
      report: async () => (await tab.status()).status.report,
      select: (selector) =>
        page.evaluate((chosen) => getSelection().selectAllChildren(document.querySelector(chosen)), selector),
      // A headless browser has no menu or keyboard shortcuts, so their events are fired directly.
      menu: (menuItemId, selectionText = undefined) =>
        liveWorker().evaluate(
          (sent) => chrome.contextMenus.onClicked.dispatch({ frameId: 0, ...sent.info }, { id: sent.id }),
          { id, info: { menuItemId, selectionText } },
        ),
      shortcut: () => liveWorker().evaluate((tabId) => chrome.commands.onCommand.dispatch('copy', { id: tabId }), id),
      /** Waits until the page has loaded the keyword tier, and has been given its orders. */
      async guarded() {
        const hasEngine = (tabId) =>
          chrome.scripting.executeScript({
            target: { tabId },
            injectImmediately: true,
            func: () => 'createQuickScreener' in globalThis[Symbol.for('page-canary shared')],
          });
        await expect(async () => expect((await inside.evaluate(hasEngine, id))[0].result).toBe(true)).toPass({
          intervals: [50],
        });
        await page.waitForTimeout(200);
      },
      protection: async () => (await tab.status()).protection,
      async popup() {
        const popup = await context.newPage();
        await popup.goto(`${home}/popup.html?tab=${id}`);
        return popup;
      },
      overlay: overlayOf(page),
    };
    return tab;
  }
  return canary;
}

/** Our notices sit in closed shadow roots, which only the DevTools protocol can see into. */
function overlayOf(page) {
  const descend = (node) => [
    node,
    ...[node.contentDocument ?? [], node.shadowRoots ?? [], node.children ?? []].flat().flatMap(descend),
  ];
  const textOf = (node) =>
    descend(node)
      .flatMap((inner) => (inner.nodeType === 3 ? [inner.nodeValue] : []))
      .join('\n');
  const inspect = async (use) => {
    const session = await page.context().newCDPSession(page);
    const { root } = await session.send('DOM.getDocument', { depth: -1, pierce: true });
    const hosts = descend(root).filter((node) => node.attributes?.includes('popover') && node.shadowRoots);
    return use(hosts, session).finally(() => session.detach());
  };
  const box = (test) =>
    inspect(async (hosts, session) => {
      const { model } = await session.send('DOM.getBoxModel', { nodeId: hosts.flatMap(descend).find(test).nodeId });
      return { x: model.border[0], y: model.border[1], width: model.width, height: model.height };
    });
  const text = () => inspect(async (hosts) => hosts.map(textOf).join('\n'));
  return {
    text,
    says: (words) => expect.poll(text).toContain(words),
    box: (className) => box((node) => node.attributes?.includes(className)),
    clickByScript: (label) =>
      inspect(async (hosts, session) => {
        const { nodeId } = hosts.flatMap(descend).find((node) => node.localName === 'button' && textOf(node) === label);
        const { objectId } = (await session.send('DOM.resolveNode', { nodeId })).object;
        await session.send('Runtime.callFunctionOn', { objectId, functionDeclaration: 'function () { this.click() }' });
      }),
    async press(label) {
      const { x, y, width, height } = await box((node) => node.localName === 'button' && textOf(node) === label);
      await page.mouse.click(x + width / 2, y + height / 2);
    },
  };
}

export async function accessibilityViolations(page) {
  await page.evaluate(axe.source);
  const found = [];
  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate(() => window.axe.run());
    found.push(...violations.map(({ id, nodes }) => `${colorScheme} ${id}: ${nodes[0].html}`));
  }
  return found;
}

/** Tests share one browser, and start with the built-in checks only. */
export const test = base.extend({
  sharedCanary: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const canary = await launch();
      await use(canary);
      await canary.close();
    },
    { scope: 'worker' },
  ],
  canary: async ({ sharedCanary }, use) => {
    await sharedCanary.inside.evaluate(() => chrome.storage.local.remove(['rules', 'keys', 'history']));
    await sharedCanary.inside.evaluate(() => localStorage.clear());
    await sharedCanary.configure({ enable_canary: false });
    await use(sharedCanary);
    await sharedCanary.closeTabs();
  },
});
