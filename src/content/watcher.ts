import { isLaidOut } from '../page/dom';
import type { Batch, BatchReply } from '../schema/messages';
import type { Passage } from '../schema/passage';
import { Changes } from './changes';
import { firstLook } from './first-look';
import { listenToClipboard } from './guard';
import { closeNotice } from './notice';
import { Reader } from './reader';
import { Shield } from './shield';
import { inSlices } from './slices';
import { sendToWorker } from './worker-link';

const MIN_PAUSE_MS = 60;
const MAX_PAUSE_MS = 2000;
/** Pausing this many times as long as the last changes took to read and screen keeps a restless page cheap. */
const PAUSE_PER_BUSY_MS = 30;
/** A page that is still loading by now is read as it stands, and again as it grows. */
const MAX_WAIT_FOR_LOAD_MS = 3000;
/** A router changes the address first and the content later, so for this long the last route's alarm may be a leftover. */
const ROUTE_SETTLES_MS = 10_000;
/** A parsed page gets this long to finish loading before we take its main thread. */
const LET_LOAD_MS = 100;
const MAX_RETRIES = 5;

/** Keeps the worker told of what one document says: all of it once, then whatever changes. */
export class Watcher {
  readonly shield = new Shield(() => this.currentReader);
  private readonly changes: Changes;
  private currentReader: Reader;
  private sentFrom: Reader;
  private route = routeOf();
  /** Set when the next batch must hold more than the changes. */
  private owed: Batch['extent'] | undefined = 'whole';
  private sentFacts = '';
  private earlyShield: Promise<void> | undefined;
  private started = false;
  private running = false;
  private dirty = false;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private restsUntil = 0;
  private failures = 0;
  private isAlarmed = false;
  private isPaused = false;
  private leftoversUntil = 0;

  constructor() {
    this.changes = new Changes(() => this.schedule());
    this.currentReader = this.newReader();
    this.sentFrom = this.currentReader;
    const readAll = (): void => void (this.started && this.changes.add(document));
    if (document.readyState === 'loading') setTimeout(() => this.start(), MAX_WAIT_FOR_LOAD_MS);
    else this.start();
    document.addEventListener('readystatechange', () => void this.onReadyState());
    document.addEventListener('prerenderingchange', () => this.start());
    // A style sheet that arrives late changes what is hidden.
    document.addEventListener('load', ({ target }) => isStyleLink(target) && readAll(), { capture: true });
    addEventListener('pageshow', ({ persisted }) => persisted && this.report());
    if (window !== top) addEventListener('resize', readAll);
    addEventListener('hashchange', () => this.schedule());
    const { navigation } = globalThis as { navigation?: EventTarget };
    navigation?.addEventListener('currententrychange', (event) => this.onNavigation(event));
  }

  /** The reader whose ids the worker knows. */
  get reader(): Reader {
    return this.sentFrom;
  }

  /** Sends everything again, unless a batch is already on its way. */
  report(): void {
    if (this.running || !this.started) return;
    this.owed ??= 'whole';
    void this.flush();
  }

  /** Forgets what the page has taken back, and reads it as it is now. */
  reread(): void {
    if (!this.started) return;
    this.isPaused = false;
    this.changes.start();
    this.startAfresh('whole');
    void this.flush();
  }

  private start(): void {
    if (this.started || (document as { prerendering?: boolean }).prerendering) return;
    this.started = true;
    this.route = routeOf();
    if (!isLaidOut(document)) this.rereadOnceLaidOut();
    this.reread();
  }

  private async onReadyState(): Promise<void> {
    if (this.started) return this.schedule();
    const isLoaded = document.readyState === 'complete';
    // A failure here costs only time: the whole page is read next.
    if (!isLoaded && window === top) this.earlyShield = this.shieldEarly().catch(() => undefined);
    await Promise.all([this.earlyShield, new Promise((resolve) => setTimeout(resolve, isLoaded ? 0 : LET_LOAD_MS))]);
    this.start();
  }

  private async shieldEarly(): Promise<void> {
    const found = await firstLook();
    if (!found || this.started) return;
    this.currentReader = found.reader;
    this.shield.obey(found.order, found.reader);
  }

  /** A frame can get its place without a resize event, and what seemed hidden until then was not. */
  private rereadOnceLaidOut(): void {
    const observer = new ResizeObserver(() => {
      if (!isLaidOut(document)) return;
      observer.disconnect();
      this.reread();
    });
    if (document.documentElement) observer.observe(document.documentElement);
  }

  /** Maps and search boxes rewrite their query all the time, and remain the same page. */
  private onNavigation(event: Event & { navigationType?: string }): void {
    if (event.navigationType === 'replace' && this.route.split('?')[0] === routeOf().split('?')[0])
      this.route = routeOf();
    this.schedule();
  }

  private startAfresh(extent: Batch['extent']): void {
    const next = this.newReader();
    this.shield.handOver(this.currentReader, next);
    this.currentReader = next;
    if (this.owed !== 'route') this.owed = extent;
    this.changes.add(document);
  }

  private newReader(): Reader {
    return new Reader((element, shadowRoot) => this.changes.follow(element, shadowRoot));
  }

  /** The timer is never pushed back, so a page that changes without pause is still read. */
  private schedule(): void {
    this.dirty = true;
    if (this.started && !this.running && !this.isPaused)
      this.timer ??= setTimeout(() => void this.flush(), Math.max(MIN_PAUSE_MS, this.restsUntil - performance.now()));
  }

  private async flush(): Promise<void> {
    if (this.running) return;
    clearTimeout(this.timer);
    Object.assign(this, { timer: undefined, running: true });
    try {
      await this.readAndSend();
      this.failures = 0;
    } catch (error) {
      // The worker was stopped, or the extension was updated and this script has no one to talk to.
      if (!chrome.runtime?.id) return this.changes.stop();
      this.owed ??= 'whole';
      this.changes.add(document);
      if (++this.failures > MAX_RETRIES) {
        // The last verdict must not stand for text that could not be screened.
        await sendToWorker({ type: 'unread' }).catch(() => undefined);
        throw error;
      }
    } finally {
      this.running = false;
    }
    if (this.dirty) this.schedule();
  }

  private async readAndSend(): Promise<void> {
    // `document.open()` erases listeners.
    listenToClipboard();
    if (routeOf() !== this.route || this.currentReader.isFull) {
      this.route = routeOf();
      this.leftoversUntil = this.isAlarmed ? Date.now() + ROUTE_SETTLES_MS : 0;
      closeNotice();
      this.startAfresh('route');
    } else if (this.isAlarmed && Date.now() < this.leftoversUntil) this.startAfresh('whole');
    const { currentReader: reader, owed } = this;
    // Whatever has been marked as changed so far is about to be read.
    Object.assign(this, { owed: undefined, dirty: false });
    const { value: fresh, busyMs } = await inSlices(reader.read(this.changes.take()));
    this.shield.enforce();

    const facts = reader.facts();
    const alarms = async (extent: Batch['extent'], passages: Passage[]): Promise<boolean> => {
      const reply = (await sendToWorker({ type: 'batch', batch: { ...facts, extent, passages } })) as BatchReply;
      // A request to read again may have come meanwhile.
      this.isPaused = reply === 'paused' && !this.owed;
      if (this.isPaused) this.changes.stop();
      return reply === 'alarm';
    };
    this.sentFrom = reader;
    const sentAt = performance.now();
    if (owed) this.isAlarmed = await alarms(owed, reader.passages);
    else if (fresh.length > 0 || JSON.stringify(facts) !== this.sentFacts) {
      if (await alarms('changes', fresh)) this.isAlarmed = await alarms('whole', reader.passages);
    }
    this.sentFacts = JSON.stringify(facts);
    // The first read is always a long one, and says nothing of how restless the page is.
    const costMs = owed ? 0 : busyMs + performance.now() - sentAt;
    this.restsUntil = performance.now() + Math.min(MAX_PAUSE_MS, costMs * PAUSE_PER_BUSY_MS);
  }
}

/** A fragment that starts with a slash is a route too; any other is a place on the same page. */
function routeOf(): string {
  return location.pathname + (/^#!?\//.test(location.hash) ? location.hash : '') + location.search;
}

function isStyleLink(target: EventTarget | null): boolean {
  return target instanceof HTMLLinkElement && target.relList.contains('stylesheet');
}
