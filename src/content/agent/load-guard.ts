import type { BatchReply } from '../../schema/protocol';
import type { Passage } from '../../schema/source';
import { shared } from '../shared';
import type { Shield } from '../shield/shield';
import { tellWorker } from '../worker-link';
import { delayLoad } from './delay-load';
import { SIDE_CHANNEL_EVENT, type SideChannel } from './link';

/** Agents wait three to five seconds for `load`, and then read what is there. */
const DELAY_LIMIT_MS = 2800;
const MAX_RECORDED = 20_000;

/** In an agent's browser, keeps what a document says from being read before it is screened. In a person's it does nothing. */
export class LoadGuard {
  private resume: (() => void) | undefined;
  /** What was read while `load` is delayed, and needs no mask until then. */
  private unmasked: readonly Passage[] = [];
  private deadline = Infinity;

  constructor(private readonly shield: Shield) {}

  get isOn(): boolean {
    return shared.prescreener?.isEnabled ?? false;
  }

  delay(): void {
    if (this.isOn) this.resume ??= delayLoad();
  }

  /** Call at DOMContentLoaded, from which agents count. */
  startClock(): void {
    this.deadline = performance.now() + DELAY_LIMIT_MS;
    if (this.resume) setTimeout(() => this.endDelay(), DELAY_LIMIT_MS);
  }

  /** Call in the task in which the passages were read. */
  cover(passages: readonly Passage[], isWhole: boolean): void {
    // A frame may have come after its parent's `load`, which it then cannot delay.
    if (isWhole && this.resume && window === top) this.unmasked = this.unmasked.concat(passages);
    else this.shield.mask(shared.prescreener?.suspect(passages) ?? []);
    if (performance.now() >= this.deadline) this.endDelay();
  }

  /** Call once the shield has applied the reply. */
  onReply({ prescreener, next }: BatchReply): void {
    shared.prescreener?.apply(prescreener);
    if (next === 'whole') return;
    this.unmasked = [];
    if (!prescreener) this.shield.lift(this.shield.currentMasks());
    if (!this.shield.hasMasks) this.release();
  }

  private endDelay(): void {
    if (this.unmasked.length > 0) this.shield.mask(shared.prescreener?.suspect(this.unmasked) ?? [], true);
    this.unmasked = [];
    this.release();
  }

  private release(): void {
    this.resume?.();
    this.resume = undefined;
  }
}

/** Answers the page's world, which asks before it lets text out by a dialog, the console or a tool. */
export function answerSideChannels({ signal }: { signal: AbortSignal }): void {
  const onQuery = (event: Event): void => {
    event.stopImmediatePropagation();
    const [, channel, text = ''] = /^(dialog|console|tool) (.*)/s.exec(String((event as CustomEvent).detail)) ?? [];
    if (!channel || !shared.prescreener) return;
    if (shared.prescreener.admits(channel as SideChannel, text)) event.preventDefault();
    else tellWorker({ type: 'suppressed', channel: channel as SideChannel, text: text.slice(0, MAX_RECORDED) });
  };
  addEventListener(SIDE_CHANNEL_EVENT, onQuery, { signal, capture: true });
}
