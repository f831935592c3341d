import { storage } from 'wxt/utils/storage';
import { newPage, newTab, type TabState } from './state';

const turns = new Map<number, Promise<unknown>>();
const known = new Map<number, TabState>();

/** Replaces a tab's state, one caller at a time. It is kept in session storage too, so it outlasts the worker. */
export function updateTab(tabId: number, next: (tab: TabState) => TabState | Promise<TabState>): Promise<TabState> {
  const run = async (): Promise<TabState> => {
    const before = known.get(tabId) ?? (await storage.getItem<TabState>(keyOf(tabId))) ?? newTab();
    const after = await next(before);
    known.set(tabId, after);
    if (after !== before) await save(tabId, after);
    return after;
  };
  const turn = (turns.get(tabId) ?? Promise.resolve()).then(run, run);
  turns.set(tabId, turn);
  return turn;
}

export async function forgetTab(tabId: number): Promise<void> {
  await Promise.allSettled([turns.get(tabId)]);
  turns.delete(tabId);
  known.delete(tabId);
  await storage.removeItem(keyOf(tabId));
}

/** When storage is full the old verdict must not stay there. The next worker has the page report again. */
async function save(tabId: number, tab: TabState): Promise<void> {
  await storage
    .setItem(keyOf(tabId), tab)
    .catch(() => storage.setItem(keyOf(tabId), { ...tab, page: newPage() }))
    .catch(() => storage.removeItem(keyOf(tabId)));
}

function keyOf(tabId: number): `session:${string}` {
  return `session:tab-${tabId}`;
}
