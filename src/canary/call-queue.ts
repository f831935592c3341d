import PQueue from 'p-queue';
import { type FaultKind, ModelFault } from './fault';

export interface CallOptions {
  /** The person is waiting, so this goes ahead of automatic screens. */
  requested: boolean;
  signal?: AbortSignal;
}

type Purpose = 'check' | 'probe' | 'recall' | 'question';

/** One call at a time: Ollama would queue the others itself, and their timeouts would run while they wait. */
const queue = new PQueue({ concurrency: 1 });
let lastPurpose: Purpose | undefined;

const OUTAGES: readonly FaultKind[] = ['unreachable', 'refused', 'busy', 'timeout', 'garbled'];
const FIRST_REST_MS = 5000;
const LONGEST_REST_MS = 120_000;

/** The way to one model. While the model is down, automatic calls fail at once with the last fault. */
export class CallQueue {
  private rest: { fault: ModelFault; until: number; milliseconds: number } | undefined;

  call<T>(purpose: Purpose, work: () => Promise<T>, options: CallOptions): Promise<T> {
    const run = async (): Promise<T> => {
      const result = await this.unlessResting(work, options).finally(() => {
        lastPurpose = purpose;
      });
      this.rest = undefined;
      return result;
    };
    return queue.add(run, { priority: Number(options.requested), signal: options.signal });
  }

  /** The last call failed, so the next is not given a cold start's time. */
  get isDown(): boolean {
    return this.rest !== undefined;
  }

  /** Ollama keeps its work on the last prompt only. */
  wasLast(purpose: Purpose): boolean {
    return lastPurpose === purpose;
  }

  /** For a request that costs the model nothing, and so need not wait its turn. */
  async unlessResting<T>(work: () => Promise<T>, { requested }: CallOptions): Promise<T> {
    if (!requested && this.rest && Date.now() < this.rest.until) throw this.rest.fault;
    try {
      return await work();
    } catch (fault) {
      if (fault instanceof ModelFault && OUTAGES.includes(fault.kind)) {
        const milliseconds = Math.min(LONGEST_REST_MS, this.rest ? this.rest.milliseconds * 2 : FIRST_REST_MS);
        this.rest = { fault, milliseconds, until: Date.now() + milliseconds };
      }
      throw fault;
    }
  }
}
