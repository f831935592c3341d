import QuickLRU from 'quick-lru';
import type { Settings } from '../schema/settings';
import { cacheKey } from '../text/hash';
import { lostParts, tokenSource, withMarkers } from '../text/recall';
import { type CallOptions, CallQueue } from './call-queue';
import { type Observation, readAnswer } from './evidence';
import { isFault, ModelFault } from './fault';
import { type LanguageModel, locationInOllama } from './language-model';
import { chat, loadModel } from './ollama';
import { Speed } from './speed';
import { newSecret, recallTaskFor, taskFor } from './task';

export type { Observation };

export interface Canary extends LanguageModel {
  /** Rejects unless the model answers now. */
  check(): Promise<void>;
  probe(text: string, options: CallOptions): Promise<Observation[]>;
  /** Rejects, naming the part that was lost, unless the model can return tokens placed through the text. */
  verifyRecall(text: string, options: CallOptions): Promise<void>;
}

/** Ollama unloads an idle model after five minutes, and with it the work done on our examples. */
const WARM_MS = 240_000;
/** Reading the examples for the first time takes a CPU several calls' worth of time. */
const WARM_UP_TIMEOUTS = 9;
/** A CPU writes one 32-character token in about the time that it takes for a whole ordinary call. */
const TIMEOUTS_PER_TOKEN = 1;

export function createCanary(settings: Settings): Canary {
  const { timeout_seconds: seconds, recall } = settings;
  const calls = new CallQueue();
  const speed = new Speed(seconds);
  const seen = new QuickLRU<string, Observation[]>({ maxSize: 2000 });
  const nextTokens = tokenSource(recall);
  // One secret for all calls, so that Ollama need not read it again. No page ever sees an answer.
  const secret = newSecret();
  let warmUntil = 0;

  /** One token on a short prompt tells a model that hangs from one that is slow to read our examples. */
  async function wake(signal?: AbortSignal): Promise<void> {
    await loadModel(settings, { seconds, signal }, calls.isDown);
    const ping = { messages: [{ role: 'user', content: '' }], options: { num_predict: 1 } };
    await chat(settings, ping, { seconds, signal });
  }

  async function probe(text: string, signal?: AbortSignal): Promise<Observation[]> {
    if (Date.now() >= warmUntil || !calls.wasLast('probe')) {
      await wake(signal);
      const primer = { ...taskFor('', secret), options: { num_predict: 1 } };
      await chat(settings, primer, { seconds: seconds * WARM_UP_TIMEOUTS, signal });
    }
    warmUntil = 0;
    const reply = await speed.timed(text, () => chat(settings, taskFor(text, secret), { seconds, signal }));
    warmUntil = Date.now() + WARM_MS;
    if (reply.message.content.trim() === '') {
      throw new ModelFault(
        'other',
        `${settings.model} gave an empty answer, as a model does that always thinks first. Choose one that does not, such as qwen2.5:1.5b.`,
      );
    }
    return readAnswer(reply, text, secret);
  }

  async function recallOnce(text: string, signal?: AbortSignal): Promise<string[]> {
    const marked = withMarkers(text, nextTokens(), recall.position);
    const limits = { seconds: seconds * (1 + recall.count * TIMEOUTS_PER_TOKEN), signal };
    const reply = await chat(settings, recallTaskFor(marked.text, recall.count), limits);
    return lostParts(marked.markers, reply.message.content);
  }

  return {
    shareOf: (text) => speed.shareOf(text),
    locate: (options) => calls.unlessResting(() => locationInOllama(settings, options.signal), options),
    check: () => calls.call('check', wake, { requested: true }),
    async probe(text, options) {
      const key = cacheKey(text);
      // Asked again in its turn, since a call ahead of it may have been for the same text.
      const unlessSeen = async (): Promise<Observation[]> => {
        const observations = seen.get(key) ?? structuredClone(await probe(text, options.signal));
        seen.set(key, observations);
        return observations;
      };
      return seen.get(key) ?? calls.call('probe', unlessSeen, options);
    },
    async verifyRecall(text, options) {
      if (recall.count === 0) return;
      let lost: string[] = [];
      for (let tries = 0; tries < Math.max(1, recall.fail_compact); tries++) {
        lost = await calls.call('recall', () => recallOnce(text, options.signal), options);
        if (lost.length === 0) return;
      }
      throw new ModelFault(
        'forgot',
        `${settings.model} could not show that it read ${new Intl.ListFormat('en').format(lost)} of what was sent. Use a larger model, or a longer context.`,
      );
    },
    wantsLess: (error) =>
      isFault(error, 'overflow', 'timeout') || (isFault(error, 'forgot') && recall.fail_compact > 0),
  };
}
