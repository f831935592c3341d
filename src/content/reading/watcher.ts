import type { Batch, BatchReply } from '../../schema/protocol';
import type { Passage, Source } from '../../schema/source';
import { isLaidOut } from '../../sources/page/dom';
import { runAtOnce } from '../../text/time-slicer';
import { CHANGED_UNSEEN } from '../agent/link';
import { LoadGuard } from '../agent/load-guard';
import { closeNotice } from '../notices/notice';
import { early } from '../shared';
import { Shield } from '../shield/shield';
import { sendToWorker, tellWorker } from '../worker-link';
import { Changes } from './changes';
import { Facts, isFrame } from './facts';
import { inSlices } from './idle';
import { wholeMail } from './mail';
import { Reader } from './reader';
import { keepListening } from './rewrites';
import { Routes } from './routes';

const MIN_PAUSE_MS = 60;
const MAX_PAUSE_MS = 2000;
/** Pausing this many times as long as the last changes took to read and screen keeps a restless page cheap. */
const PAUSE_PER_BUSY_MS = 30;
/** So many new characters take long enough to screen that the last verdict must not stand meanwhile. */
const LARGE_CHANGE = 20_000;
const MAX_RETRIES = 5;

/** What the next batch must hold besides the changes. All but `whole` forget what the page has taken back. */
type Owed = 'whole' | 'afresh' | 'route';

/** Keeps the worker told of what one document says: all of it once, then whatever changes. */
export class Watcher {
  readonly reader = new Reader(
    (slot) => this.shield.originalAt(slot),
    (element, shadowRoot) => {
      this.facts.note(element);
      this.changes.follow(element, shadowRoot);
    },
  );
  readonly shield: Shield = new Shield(this.reader);
  private readonly facts = new Facts(() => this.schedule());
  private readonly changes: Changes = new Changes(
    () => this.schedule(),
    (addedCharacters) => this.onRecords(addedCharacters),
  );
  private readonly loadGuard = new LoadGuard(this.shield);
  private readonly routes = new Routes();
  private owed: Owed | undefined;
  private sentFacts = '';
  private mail: Source = { passages: [], gaps: [] };
  /** Read in an observer's callback, and still to be sent. */
  private unsent: Passage[] = [];
  private restylesRestUntil = 0;
  private addedCharacters = 0;
  private started = false;
  private running = false;
  private dirty = false;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private restsUntil = 0;
  private failures = 0;
  private isPaused = false;
  private alarmed: number[] = [];
  /** Someone has clicked, typed or navigated since the alarm. A page that takes its words back unasked stays alarmed. */
  private mayHaveMovedOn = false;

  constructor() {
    void early().due.then(() => this.start());
    keepListening((options) => this.listen(options));
    const { navigation } = globalThis as { navigation?: EventTarget };
    navigation?.addEventListener('currententrychange', (event) => this.onNavigation(event));
  }

  get passages(): Passage[] {
    return this.reader.passages.concat(this.mail.passages);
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
    if (this.owed !== 'route') this.owed = 'afresh';
    this.dirty = true;
    void this.flush();
  }

  private listen({ signal }: { signal: AbortSignal }): void {
    const options = { signal, capture: true, passive: true };
    const readAll = (): void => void (this.started && this.changes.add(document, 'restyled'));
    const onLoad = ({ target }: Event): void => {
      // A style sheet that arrives late changes what is hidden.
      if (target instanceof HTMLLinkElement && target.relList.contains('stylesheet')) readAll();
      if (isFrame(target)) this.schedule();
    };
    document.addEventListener('readystatechange', () => this.onReadyState(), options);
    document.addEventListener('DOMContentLoaded', () => this.onParsed(), options);
    document.addEventListener(CHANGED_UNSEEN, (event) => this.onUnseenChange(event), options);
    document.addEventListener('prerenderingchange', () => this.start(), options);
    document.addEventListener('load', onLoad, options);
    addEventListener('pageshow', ({ persisted }) => persisted && this.report(), options);
    if (window !== top) addEventListener('resize', readAll, options);
    addEventListener('hashchange', (event) => this.onNavigation(event), options);
    for (const type of ['change', 'focusin', 'pointerover'])
      addEventListener(type, (event) => this.onStateChange(event), options);
    for (const type of ['click', 'keydown'])
      addEventListener(type, ({ isTrusted }) => Object.assign(this, isTrusted && { mayHaveMovedOn: true }), options);
  }

  private start(): void {
    if (this.started || (document as { prerendering?: boolean }).prerendering) return;
    this.started = true;
    this.routes.hasChanged();
    if (!isLaidOut(document)) this.rereadOnceLaidOut();
    this.reread();
  }

  private onReadyState(): void {
    this.loadGuard.delay();
    if (this.started) this.schedule();
    else if (this.loadGuard.isOn && document.readyState === 'complete') this.start();
  }

  private onParsed(): void {
    if (!this.loadGuard.isOn) return;
    this.loadGuard.startClock();
    this.start();
  }

  private onUnseenChange(event: Event): void {
    const [target] = event.composedPath();
    if (!this.started || !this.loadGuard.isOn || !(target instanceof Element)) return;
    this.shield.restoreField(target);
    this.changes.add(target);
    this.onRecords(0);
  }

  /** `:checked`, `:focus` and `:hover` can bring generated text, and change no node. A person's pointer moves too much to follow. */
  private onStateChange(event: Event): void {
    const [target] = event.composedPath();
    if (!this.started || !(target instanceof Element) || (event.type === 'pointerover' && !this.loadGuard.isOn)) return;
    const place = event.type === 'change' ? (target.parentElement ?? target) : target;
    if (event.type !== 'change' && place.contains(document.body)) return;
    this.changes.add(place, 'restyled');
    this.onRecords(0);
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

  private onNavigation({ navigationType }: Event & { navigationType?: string }): void {
    if (navigationType === 'replace') this.routes.noteReplaced();
    this.mayHaveMovedOn = true;
    this.schedule();
  }

  private onRecords(addedCharacters: number): void {
    const wasSmall = this.addedCharacters < LARGE_CHANGE;
    this.addedCharacters += addedCharacters;
    const hasGrownLarge = wasSmall && this.addedCharacters >= LARGE_CHANGE;
    if (hasGrownLarge) tellWorker({ type: 'changing' });
    if (this.loadGuard.isOn) this.readChangesAtOnce();
    if (!hasGrownLarge && !this.shield.hasMasks) return;
    clearTimeout(this.timer);
    Object.assign(this, { timer: undefined, restsUntil: 0 });
    this.schedule();
  }

  private readChangesAtOnce(): void {
    const started = performance.now();
    const withRestyled = started >= this.restylesRestUntil;
    this.unsent = this.unsent.concat(this.readAtOnce(this.changes.take(withRestyled)));
    if (withRestyled) this.restylesRestUntil = started + (performance.now() - started) * PAUSE_PER_BUSY_MS;
  }

  /** An agent cannot read the page while we hold its main thread. */
  private readAtOnce(roots: Node[], isWhole = false): Passage[] {
    if (roots.length === 0) return [];
    const fresh = runAtOnce(this.reader.read(roots));
    this.loadGuard.cover(fresh, isWhole);
    this.shield.enforce();
    return fresh;
  }

  private async read(roots: Node[], isWhole = false): Promise<{ value: Passage[]; busyMs: number }> {
    if (this.loadGuard.isOn) return { value: this.readAtOnce(roots, isWhole), busyMs: 0 };
    const read = await inSlices(this.reader.read(roots));
    this.shield.enforce();
    return read;
  }

  /** The timer is never pushed back, so a page that changes without pause is still read. */
  private schedule(): void {
    this.dirty = true;
    const pauseMs = this.shield.hasMasks ? 0 : Math.max(MIN_PAUSE_MS, this.restsUntil - performance.now());
    if (this.started && !this.running && !this.isPaused) this.timer ??= setTimeout(() => void this.flush(), pauseMs);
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
      this.dirty = true;
      if (++this.failures > MAX_RETRIES) {
        // The last verdict must not stand for text that could not be screened.
        tellWorker({ type: 'failed' });
        throw error;
      }
    } finally {
      this.running = false;
    }
    if (this.dirty) this.schedule();
  }

  private async readAndSend(): Promise<void> {
    if (this.routes.hasChanged() || this.reader.isFull) {
      this.owed = 'route';
      closeNotice();
    }
    const { owed } = this;
    const isLarge = this.addedCharacters >= LARGE_CHANGE;
    // Whatever has been marked as changed so far is about to be read.
    Object.assign(this, { owed: undefined, dirty: false, addedCharacters: 0 });
    if (owed) return this.sendWhole(owed);

    const { value, busyMs } = await this.read(this.changes.take());
    const fresh = this.unsent.splice(0).concat(value);
    const sentAt = performance.now();
    if (this.mayHaveMovedOn && this.alarmed.some((id) => id >= 0 && !this.reader.find(id)))
      await this.sendWhole('afresh');
    else if (
      fresh.length > 0 ||
      isLarge ||
      this.shield.hasMasks ||
      JSON.stringify(this.factsNow()) !== this.sentFacts
    ) {
      if ((await this.send('changes', fresh)).next === 'whole') await this.sendWhole('whole');
    }
    const costMs = busyMs + performance.now() - sentAt;
    this.restsUntil = performance.now() + Math.min(MAX_PAUSE_MS, costMs * PAUSE_PER_BUSY_MS);
  }

  private async sendWhole(owed: Owed): Promise<void> {
    this.changes.take();
    await this.read([document], true);
    this.unsent = [];
    if (owed !== 'whole') this.reader.forgetTakenBack();
    // The detector rereads only a page's loudest windows, so a second look must not undo what was withheld from an agent.
    const addsOnly = owed === 'whole' && this.loadGuard.isOn;
    this.mail = await wholeMail();
    const { alarmed } = await this.send(owed === 'route' ? 'route' : 'whole', this.passages, addsOnly);
    if (owed === 'route' || alarmed.some((id) => !this.alarmed.includes(id))) this.mayHaveMovedOn = owed === 'route';
    this.alarmed = alarmed;
  }

  private async send(extent: Batch['extent'], passages: Passage[], addsOnly = false): Promise<BatchReply> {
    const facts = this.factsNow();
    const masks = this.shield.currentMasks();
    const reply = await sendToWorker({ type: 'batch', batch: { ...facts, extent, passages } });
    this.sentFacts = JSON.stringify(facts);
    this.shield.apply(
      { ...reply.command, isPartial: reply.command.isPartial || addsOnly },
      reply.next === 'whole' ? [] : masks,
    );
    this.loadGuard.onReply(reply);
    // A request to read again may have come meanwhile.
    this.isPaused = reply.next === 'nothing' && !this.owed;
    if (this.isPaused) this.changes.stop();
    return reply;
  }

  private factsNow(): ReturnType<Facts['now']> {
    return this.facts.now(this.reader.textCharacters, [...this.reader.gaps, ...this.mail.gaps]);
  }
}
