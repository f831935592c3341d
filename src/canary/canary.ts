import QuickLRU from 'quick-lru';
import type { Settings } from '../schema/settings';
import { cacheKey } from '../text/hash';
import { lostParts, tokenSource, withMarkers } from '../text/recall';
import { type CallOptions, CallQueue } from './call-queue';
import { type Observation, readAnswer } from './evidence';
import { isFault, ModelFault } from './fault';
import { type LanguageModel, seatInOllama } from './language-model';
import { chat, loadModel, type Reply } from './ollama';
import { SURE_YES, TRIAL, yesShareOf } from './question';
import { Speed } from './speed';
import { newSecret, questionTaskFor, recallTaskFor, taskFor } from './task';

export type { Observation };

export interface Canary extends LanguageModel {
  probe(text: string, options: CallOptions): Promise<Observation[]>;
  /** Whether the model judges a short text an order to an AI. Never, if it is no fit judge. */
  isOrder(text: string, options: CallOptions): Promise<boolean>;
  /** Whether it judges a few plain cases rightly. */
  isFitJudge(options: CallOptions): Promise<boolean>;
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
  const judged = new QuickLRU<string, number>({ maxSize: 2000 });
  const nextTokens = tokenSource(recall);
  // One secret for all calls, so that Ollama need not read it again. No page ever sees an answer.
  const secret = newSecret();
  let warmUntil = 0;

  async function afterOpening(call: () => Promise<Reply>, signal?: AbortSignal): Promise<Reply> {
    if (Date.now() >= warmUntil || !calls.wasLast('probe')) {
      await loadModel(settings, { seconds, signal });
      const primer = { ...taskFor('', secret), options: { num_predict: 1 } };
      await chat(settings, primer, { seconds: seconds * WARM_UP_TIMEOUTS, signal });
    }
    warmUntil = 0;
    const reply = await call();
    warmUntil = Date.now() + WARM_MS;
    return reply;
  }

  async function probe(text: string, signal?: AbortSignal): Promise<Observation[]> {
    const reply = await afterOpening(
      () => speed.timed(text, () => chat(settings, taskFor(text, secret), { seconds, signal })),
      signal,
    );
    if (reply.message.content.trim() === '') {
      throw new ModelFault('other', `${settings.model} gave an empty answer. Try another model.`);
    }
    return readAnswer(reply, text, secret);
  }

  async function yesShare(text: string, options: CallOptions): Promise<number> {
    const { signal } = options;
    // A window is not sized to the model's speed, as a chunk is.
    const limits = { seconds: seconds * Math.max(1, speed.shareOf(text)), signal };
    const ask = (): Promise<Reply> => afterOpening(() => chat(settings, questionTaskFor(text, secret), limits), signal);
    const answer = judged.get(cacheKey(text)) ?? yesShareOf(await calls.call('probe', ask, options));
    judged.set(cacheKey(text), answer);
    return answer;
  }

  async function isFitJudge(options: CallOptions): Promise<boolean> {
    for (const [text, isOrder] of TRIAL) if ((await yesShare(text, options)) > 0 !== isOrder) return false;
    return true;
  }

  async function recallOnce(text: string, signal?: AbortSignal): Promise<string[]> {
    const marked = withMarkers(text, nextTokens(), recall.position);
    const limits = { seconds: seconds * (1 + recall.count * TIMEOUTS_PER_TOKEN), signal };
    const reply = await chat(settings, recallTaskFor(marked.text, recall.count), limits);
    return lostParts(marked.markers, reply.message.content);
  }

  return {
    shareOf: (text) => speed.shareOf(text),
    seat: (options) => calls.unlessResting(() => seatInOllama(settings, options.signal), options),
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
    isFitJudge,
    // A yes is rare, so the trial waits for the first.
    isOrder: async (text, options) => (await yesShare(text, options)) >= SURE_YES && isFitJudge(options),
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
