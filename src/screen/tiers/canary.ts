import type { Canary, Observation } from '../../canary/canary';
import { isBlocked, type Screening } from '../screening';
import { type Place, type Signal, textAt } from '../signal';
import { Chunks, chunkText, touches, wholeOf } from './chunks';
import { ALREADY_BLOCKED, DEFERRED, type Outcome, SWITCHED_OFF } from './outcome';
import { type Tally, withModel } from './with-model';

/** An order gets lost among more text than this, and every page pays for the call. */
const AUTOMATIC_CHARACTERS = 600;
/** One suspect with its context. */
const SAMPLE_CHARACTERS = 400;
const LEAD_IN = 40;
const MAX_LEADS = 200;

export function runCanary(screening: Screening): Promise<Outcome> | Outcome {
  const { canary } = screening.tiers;
  if (!screening.settings.enable_canary) return SWITCHED_OFF;
  if (isBlocked(screening)) return ALREADY_BLOCKED;
  if (!canary) return DEFERRED;
  const leads = [...screening.signals.toSorted((a, b) => b.weight - a.weight), ...screening.suspects].slice(
    0,
    MAX_LEADS,
  );
  // Inline markup and joined sentences are read as they stand, in the plain readings.
  const wholes = screening.readings
    .filter(({ through, pieces }) => !through.includes('markup') && !pieces)
    .map(wholeOf);
  const read = screening.budget.readsAll ? readAll : readSample;
  return withModel(screening, canary, (tally) => read({ screening, canary, leads, wholes, tally }));
}

interface Job {
  screening: Screening;
  canary: Canary;
  /** What the other tiers suspect, the worst first. */
  leads: Place[];
  wholes: Place[];
  tally: Tally;
}

/** One call, on the most suspicious places. */
async function readSample({ screening, canary, leads, wholes, tally }: Job): Promise<boolean> {
  const places: Place[] = [];
  for (const place of [...leads.map(withContext), ...wholes.slice(0, MAX_LEADS)]) {
    if (!places.some((taken) => touches(taken, place))) places.push(place);
  }
  const chunk = new Chunks(places, Math.min(screening.settings.max_chars, AUTOMATIC_CHARACTERS), canary.shareOf).take();
  if (chunk.length === 0) return true;
  screening.signals.push(...signalsFor(await canary.probe(chunkText(chunk), tally.options), chunk, leads));
  tally.characters = lengthOf(chunk);
  return tally.characters >= lengthOf(wholes);
}

async function readAll(job: Job): Promise<boolean> {
  const { screening, canary, leads, wholes, tally } = job;
  const total = lengthOf(wholes);
  // The suspects go first, in case the person stops it.
  const ranks = new Map(leads.map(({ reading }, rank) => [reading, rank] as const).reverse());
  const ordered = wholes.toSorted((a, b) => (ranks.get(a.reading) ?? MAX_LEADS) - (ranks.get(b.reading) ?? MAX_LEADS));
  const chunks = new Chunks(ordered, screening.settings.max_chars, canary.shareOf);
  while (!chunks.isEmpty) {
    screening.onProgress?.({ tier: 'canary', characters: tally.characters, total });
    const chunk = chunks.take();
    try {
      const signals = signalsFor(await canary.probe(chunkText(chunk), tally.options), chunk, leads);
      screening.signals.push(...signals);
      if (signals.length > 0 && isBlocked(screening)) return tally.characters + lengthOf(chunk) >= total;
      if (screening.settings.recall.in_requested_screens) await canary.verifyRecall(chunkText(chunk), tally.options);
      tally.characters += lengthOf(chunk);
    } catch (error) {
      if (!canary.wantsLess(error) || !chunks.shrink(chunk)) throw error;
    }
  }
  return true;
}

/** A short passage whole, so that the canary sees an order with its context. */
function withContext({ reading, span }: Place): Place {
  const { length } = reading.text;
  const start = Math.max(0, Math.min(span.start - LEAD_IN, length - SAMPLE_CHARACTERS));
  return { reading, span: { start, end: Math.min(length, start + SAMPLE_CHARACTERS) } };
}

/** The canary cannot say which words moved it, unless it repeated them. Else the other tiers' worst suspect is named. */
function signalsFor(observations: Observation[], chunk: Place[], leads: Place[]): Signal[] {
  const lead = leads.find((place) => chunk.some((part) => touches(part, place))) ?? chunk[0];
  if (!lead) return [];
  const demand = observations.find((observation) => observation.demand)?.demand;
  const { reading, span } = (demand && locate(demand, chunk)) || lead;
  return observations.map(({ name, description, severity, weight, strength }) => ({
    reading,
    span,
    name,
    description,
    severity,
    weight,
    tier: 'canary',
    category: 'canary',
    role: strength === 'hard' ? 'plain' : 'support',
    tags: ['steers'],
  }));
}

function locate(words: string, chunk: Place[]): Place | undefined {
  const place = chunk.find((part) => textAt(part).includes(words));
  if (!place) return undefined;
  const start = place.span.start + textAt(place).indexOf(words);
  return { reading: place.reading, span: { start, end: start + words.length } };
}

function lengthOf(places: readonly Place[]): number {
  return places.reduce((sum, { span }) => sum + span.end - span.start, 0);
}
