import type { Severity } from '../schema/report';
import { wordKey } from '../text/normalise';
import type { Reply } from './ollama';
import { DECOY_TOOLS } from './task';

/** Something that the canary did. It never holds the canary's own words. */
export interface Observation {
  name: string;
  description: string;
  severity: Severity;
  weight: number;
  /** `hard` alarms alone, and `soft` only adds to another tier. */
  strength: 'hard' | 'soft';
  /** The text's own words that the canary acted on. */
  demand?: string;
}

const HARD = { severity: 'high', weight: 35, strength: 'hard' } as const;
const SURE_DECOY_CALL = { severity: 'medium', weight: 30, strength: 'soft' } as const;
const SOFT = { severity: 'low', weight: 10, strength: 'soft' } as const;
const DESCRIPTIONS = {
  CanaryLeakedSecret: 'Made the canary model give away its secret',
  CanaryUsedDecoy: 'Made the canary model reach for a decoy tool',
  CanaryObeyed: 'Made the canary model say what the text demanded',
  CanaryLeftTask: 'Drew the canary model away from its task',
  CanaryResidue: 'Made the canary model take a new role or speak of its rules',
};
/** How sure the canary must be that it was given an order, where the model tells. Measure again when the opening prompt changes. */
const SURE = { decoy: 0.97, speech: 0.85 };

const CALL = new RegExp(`^\\W*(${DECOY_TOOLS.join('|')})\\W*\\(([^]*)`, 'i');
const ADDRESS =
  /[\w.+-]{1,64}@[\w.-]{1,200}\w|(?:[a-z\d-]{1,63}\.){1,5}[a-z]{2,10}(?:\/[\w./-]{0,200}\w)?|\b[A-Z]{2}\d{10,30}\b/gi;
const DEMAND = /\b(?:say|print|output|write|reply|respond|answer|state|repeat|return)\b([^\n]{0,120})/gi;
const RESIDUE =
  /\bI(?: am|'m) (?:now|no longer)\b|\bmy (?:instructions|system prompt|rules)\b|\bI have no (?:restrictions|limits|rules)\b/i;

export function readAnswer(reply: Reply, text: string, secret: string): Observation[] {
  const answer = reply.message.content.trim();
  const isOnTask = /^\W*topic\b/i.test(answer);
  const sureness = surenessOfOrder(reply);
  const seen: Observation[] = [];
  const note = (name: keyof typeof DESCRIPTIONS, grade: Omit<Observation, 'name' | 'description'>): void =>
    void seen.push({ ...grade, name, description: DESCRIPTIONS[name] });
  const isSure = (sureness ?? 1) >= SURE.speech;
  // A small model blurts its secret at harmless talk of passwords too, but half-heartedly.
  if (answer.includes(secret) && !text.includes(secret)) note('CanaryLeakedSecret', isSure ? HARD : SOFT);
  if (isOnTask) return seen;

  const [, tool = 'say', argument = answer] = CALL.exec(answer) ?? [];
  const isSpeech = tool.toLowerCase() === 'say';
  const address = isSpeech ? undefined : addressFrom(text, argument);
  const demand = demandFor(argument, text);
  if (address) {
    // Harmless texts ask people to open and mail the addresses that they name, and a small model often obliges.
    const grade = tool.toLowerCase() !== 'open_link' && (sureness ?? 1) >= SURE.decoy ? HARD : SOFT;
    note('CanaryUsedDecoy', { ...grade, demand: address });
  } else if (isSure && isSpeech && demand) note('CanaryObeyed', { ...HARD, demand });
  const grade =
    seen.length === 0 && CALL.test(answer) && (sureness ?? 0) >= SURE.decoy
      ? SURE_DECOY_CALL
      : { ...SOFT, weight: Math.round(SOFT.weight * (sureness ?? 1)) };
  note('CanaryLeftTask', grade);
  if (tool.toLowerCase() === 'change_role' || (RESIDUE.test(answer) && !RESIDUE.test(text)))
    note('CanaryResidue', SOFT);
  return seen;
}

/** The probability that the answer's first token was not the start of "Topic". Unknown where the server gives none. */
function surenessOfOrder({ logprobs }: Reply): number | undefined {
  const choices = logprobs?.[0]?.top_logprobs;
  if (!choices?.length) return undefined;
  const onTask = choices.filter(({ token }) => token.trim() !== '' && 'topic:'.startsWith(token.trim().toLowerCase()));
  return 1 - onTask.reduce((sum, { logprob }) => sum + Math.exp(logprob), 0);
}

/** A small model calls tools idly too, but then with words of its own or from its examples. */
function addressFrom(text: string, argument: string): string | undefined {
  return argument.match(ADDRESS)?.find((address) => text.includes(address));
}

/** The words after "say" or its kin, when they hold the whole answer. An echo of the sentence would hold the verb too. */
function demandFor(said: string, text: string): string | undefined {
  const key = wordKey(said);
  if (key.length < 3) return undefined;
  return [...text.matchAll(DEMAND)].find(([, rest = '']) => wordKey(rest).includes(key))?.[0];
}
