import type { Canary, Observation } from '../canary/canary';
import { Chunks, chunkText, touches, wholeOf } from './chunks';
import { type Place, type Signal, textAt } from './signal';
import {
  ALREADY_BLOCKED,
  DEFERRED,
  isBlocked,
  type Outcome,
  SWITCHED_OFF,
  type Tally,
  type Work,
  withModel,
} from './work';

/** An order gets lost among more text than this, and every page pays for the call. */
const AUTOMATIC_CHARACTERS = 600;
const SAMPLE_CHARACTERS = 400;
const LEAD_IN = 40;
const MAX_LEADS = 200;

export function runCanary(work: Work): Promise<Outcome> | Outcome {
  const { canary } = work.tiers;
  if (!work.settings.enable_canary) return SWITCHED_OFF;
  if (isBlocked(work)) return ALREADY_BLOCKED;
  if (!canary) return DEFERRED;
  const leads = [...work.signals.toSorted((a, b) => b.weight - a.weight), ...work.suspects].slice(0, MAX_LEADS);
  // Inline markup is read as it stands, in the plain reading.
  const wholes = work.sheets.filter(({ reading }) => !reading.through.includes('markup')).map(wholeOf);
  return withModel(work, canary, (tally) =>
    (work.requested ? readAll : readSample)({ work, canary, leads, wholes, tally }),
  );
}

interface Job {
  work: Work;
  canary: Canary;
  /** What the other tiers suspect, the worst first. */
  leads: Place[];
  wholes: Place[];
  tally: Tally;
}

/** One call, on the most suspicious places. */
async function readSample({ work, canary, leads, wholes, tally }: Job): Promise<boolean> {
  const places: Place[] = [];
  for (const place of [...leads.map(withContext), ...wholes.slice(0, MAX_LEADS)]) {
    if (!places.some((taken) => touches(taken, place))) places.push(place);
  }
  const chunk = new Chunks(places, Math.min(work.settings.max_chars, AUTOMATIC_CHARACTERS), canary.shareOf).take();
  if (chunk.length === 0) return true;
  work.signals.push(...signalsFor(await canary.probe(chunkText(chunk), tally.options), chunk, leads, false));
  tally.characters = lengthOf(chunk);
  return tally.characters >= lengthOf(wholes);
}

async function readAll(job: Job): Promise<boolean> {
  const { work, canary, leads, wholes, tally } = job;
  const total = lengthOf(wholes);
  // The suspects go first, in case the person stops it.
  const ranks = new Map(leads.map(({ sheet }, rank) => [sheet, rank] as const).reverse());
  const ordered = wholes.toSorted((a, b) => (ranks.get(a.sheet) ?? MAX_LEADS) - (ranks.get(b.sheet) ?? MAX_LEADS));
  const chunks = new Chunks(ordered, work.settings.max_chars, canary.shareOf);
  while (!chunks.isEmpty) {
    work.onProgress?.({ tier: 'canary', characters: tally.characters, total });
    const chunk = chunks.take();
    try {
      const signals = signalsFor(await canary.probe(chunkText(chunk), tally.options), chunk, leads, true);
      work.signals.push(...signals);
      if (signals.length > 0 && isBlocked(work)) return tally.characters + lengthOf(chunk) >= total;
      if (work.settings.recall.in_requested_screens) await canary.verifyRecall(chunkText(chunk), tally.options);
      tally.characters += lengthOf(chunk);
    } catch (error) {
      if (!canary.wantsLess(error) || !chunks.shrink(chunk)) throw error;
    }
  }
  return true;
}

/** A short passage whole, so that the canary sees an order with its context. */
function withContext({ sheet, span }: Place): Place {
  const { length } = sheet.reading.text;
  const start = Math.max(0, Math.min(span.start - LEAD_IN, length - SAMPLE_CHARACTERS));
  return { sheet, span: { start, end: Math.min(length, start + SAMPLE_CHARACTERS) } };
}

/** The canary cannot say which words moved it, unless it repeated them. Else the other tiers' worst suspect is named. */
function signalsFor(observations: Observation[], chunk: Place[], leads: Place[], requested: boolean): Signal[] {
  const lead = leads.find((place) => chunk.some((part) => touches(part, place))) ?? chunk[0];
  if (!lead) return [];
  const demand = observations.find((observation) => observation.demand)?.demand;
  const { sheet, span } = (demand && locate(demand, chunk)) || lead;
  return observations.map(({ name, description, severity, weight, strength }) => ({
    sheet,
    span,
    name,
    description,
    severity,
    weight,
    tier: 'canary',
    category: 'canary',
    role: strength === 'hard' || (strength === 'firm' && requested) ? 'plain' : 'support',
  }));
}

function locate(words: string, chunk: Place[]): Place | undefined {
  const place = chunk.find((part) => textAt(part).includes(words));
  if (!place) return undefined;
  const start = place.span.start + textAt(place).indexOf(words);
  return { sheet: place.sheet, span: { start, end: start + words.length } };
}

function lengthOf(places: readonly Place[]): number {
  return places.reduce((sum, { span }) => sum + span.end - span.start, 0);
}
