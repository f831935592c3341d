import type { BatchReply } from '../../schema/protocol';
import type { Passage } from '../../schema/source';
import { isForMachines } from '../../screen/doubts';
import type { Shield } from '../shield/shield';
import { holdLoad } from './hold';
import { AT_THE_DOOR, type Door, lookoutOf } from './link';

/** Agents wait five seconds for `load`, and then read what is there. */
const HOLD_LIMIT_MS = 3500;

/** In an agent's browser, keeps what a document says from being read before it is judged. In a person's it does nothing. */
export class Vigil {
  private letGo: (() => void) | undefined;
  /** What was read under the hold, and needs no veil while that lasts. */
  private held: readonly Passage[] = [];
  private deadline = Infinity;

  constructor(private readonly shield: Shield) {}

  get isOn(): boolean {
    return lookoutOf()?.isOnDuty ?? false;
  }

  hold(): void {
    if (this.isOn) this.letGo ??= holdLoad();
  }

  /** Call at DOMContentLoaded, from which agents count. */
  startClock(): void {
    this.deadline = performance.now() + HOLD_LIMIT_MS;
    if (this.letGo) setTimeout(() => this.giveUpHolding(), HOLD_LIMIT_MS);
  }

  /** Call in the task in which the passages were read. */
  cover(passages: readonly Passage[], isWhole: boolean): void {
    // A frame may have come after its parent's `load`, which it then cannot hold.
    if (isWhole && this.letGo && window === top) this.held = this.held.concat(passages);
    else this.shield.veil(lookoutOf()?.suspect(passages) ?? []);
    if (performance.now() >= this.deadline) this.giveUpHolding();
  }

  /** Call once the shield has obeyed the reply. */
  onReply({ lookout, next }: BatchReply): void {
    lookoutOf()?.obey(lookout);
    if (next === 'whole') return;
    this.held = [];
    if (!lookout) this.shield.lift(this.shield.veilsNow());
    if (!this.shield.hasVeils) this.release();
  }

  private giveUpHolding(): void {
    const whole = this.held.filter((passage) => !isForMachines(passage));
    this.shield.veil(whole.map(({ id, text }) => ({ passage: id, span: { start: 0, end: text.length } })));
    this.held = [];
    this.release();
  }

  private release(): void {
    this.letGo?.();
    this.letGo = undefined;
  }
}

/** Answers the page's world, which asks before it lets text out by a dialog, the console or a tool. */
export function answerDoors({ signal }: { signal: AbortSignal }): void {
  const onKnock = (event: Event): void => {
    event.stopImmediatePropagation();
    const [, door, text = ''] = /^(dialog|console|tool) (.*)/s.exec(String((event as CustomEvent).detail)) ?? [];
    if (door && lookoutOf()?.admits(door as Door, text)) event.preventDefault();
  };
  addEventListener(AT_THE_DOOR, onKnock, { signal, capture: true });
}
