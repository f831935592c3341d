import type { LanguageModel } from '../../canary/language-model';
import type { Screening } from '../screening';
import type { Outcome } from './outcome';

const REMOTE_ON_REQUEST: Outcome = {
  status: 'skipped',
  cause: 'remote-on-request',
  reason: 'The model is on another machine, so it reads only what you ask it to.',
};

/** What a tier has had a language model read so far. It counts even when a later call fails. */
export interface Tally {
  characters: number;
  options: { requested: boolean; signal: AbortSignal };
}

/** Runs a tier that calls a language model, if the model may have the text. `read` says whether it read it all. */
export async function withModel(
  screening: Screening,
  model: LanguageModel,
  read: (tally: Tally) => Promise<boolean>,
): Promise<Outcome> {
  const { budget, settings, stop } = screening;
  const signal = AbortSignal.any([screening.signal, stop].filter((given) => given !== undefined));
  const tally: Tally = { characters: 0, options: { requested: budget.isRequested, signal } };
  let disclosure = '';
  try {
    const { isRemote, label } = await model.locate(tally.options);
    if (isRemote && !budget.isRequested && !settings.remote_automatic) return REMOTE_ON_REQUEST;
    if (isRemote) disclosure = ` ${label}`;
    if (await read(tally)) return { status: 'ran', characters: screening.characters, reason: label, isRemote };
    return { status: 'sampled', characters: tally.characters, reason: label, isRemote };
  } catch (error) {
    screening.signal?.throwIfAborted();
    const reason = stop?.aborted ? 'It was stopped before it had read everything.' : (error as Error).message;
    const cause = stop?.aborted ? 'stopped' : 'fault';
    return {
      status: 'failed',
      cause,
      characters: tally.characters,
      reason: reason + disclosure,
      isRemote: !!disclosure,
    };
  }
}
