import { isFault } from './fault';

/** A laptop's CPU reads about this many characters of English a second with a model of 1.7 billion weights. */
const FIRST_GUESS = 110;
/** What the fence and a short answer cost, in characters. */
const OVERHEAD = 250;
/** Calls are sized to this share of the timeout, since the machine may get busier. */
const MARGIN = 0.7;
const LEAST_ALLOWANCE = 200;

/** Learns how fast a model reads, so that each call is given what it can finish in time. */
export class Speed {
  private perSecond = FIRST_GUESS;

  constructor(private readonly timeoutSeconds: number) {}

  /** How much of one call the text would fill. */
  shareOf(text: string): number {
    return costOf(text) / Math.max(LEAST_ALLOWANCE, this.perSecond * this.timeoutSeconds * MARGIN - OVERHEAD);
  }

  async timed<T>(text: string, call: () => Promise<T>): Promise<T> {
    const started = performance.now();
    const result = await call().catch((error: unknown) => {
      if (isFault(error, 'timeout')) this.perSecond /= 2;
      throw error;
    });
    const measured = (costOf(text) + OVERHEAD) / ((performance.now() - started) / 1000);
    // One quick answer may have come from a cache, so the estimate rises in steps and falls at once.
    this.perSecond = Math.min(measured, this.perSecond * 2);
    return result;
  }
}

/** A model reads tokens: about four English letters each, but one digit, mark or letter of another script. */
function costOf(text: string): number {
  const costly = text.replace(/[a-z ]+/gi, '');
  return text.length + 2 * costly.length + 3 * costly.replace(/[\0-\x7f]+/g, '').length;
}
