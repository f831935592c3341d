import type { Embedder } from '../../models/embedder';
import { evaluate } from '../../rules/evaluate';
import type { ModelPattern } from '../../rules/rule';
import type { Span } from '../../schema/source';
import { shift, sliceOf } from '../../text/spans';
import { sentences } from '../../text/split';
import { isBlocked, type Screening } from '../screening';
import { textAt } from '../signal';
import { ruleSignals, type Undecided } from './keywords';
import { ALREADY_BLOCKED, NOT_NEEDED, type Outcome, SWITCHED_OFF } from './outcome';
import { evidenceOf, openFor, questionsFor } from './undecided';

/** A text this short is also compared whole, as NOVA would compare it. */
const WHOLE_TEXT = 400;
const SAMPLED: Outcome = { status: 'sampled', cause: 'allowance', reason: 'It read the most suspicious passages.' };

/** Answers `semantics:` patterns, the most suspicious text first, until the budget of windows is spent. */
export async function runSemantics(screening: Screening): Promise<Outcome> {
  const { settings, budget, slicer, signals } = screening;
  const { embedder } = screening.tiers;
  if (!settings.enable_semantics) return SWITCHED_OFF;
  if (!embedder) return { status: 'off', cause: 'no-model', reason: 'This build has no embedding model.' };
  const items = openFor('semantics', screening.undecided, screening.suspects);
  if (items.length === 0) return NOT_NEEDED;
  if (isBlocked(screening)) return ALREADY_BLOCKED;
  const embedded = new Set<string>();
  let characters = 0;
  let complete = true;
  const mayEmbed = (text: string): boolean => {
    if (embedded.has(text)) return true;
    if (embedded.size >= budget.semanticWindows) return false;
    embedded.add(text);
    characters += text.length;
    return true;
  };

  for (const item of items) {
    const windows = windowsOf(item);
    const affordable = windows.filter((window) => mayEmbed(sliceOf(item.reading.text, window)));
    complete &&= affordable.length === windows.length;
    for (const pattern of questionsFor(item, 'semantics')) {
      if (affordable.length === 0 || evaluate(item.rule.condition, evidenceOf(item)) !== undefined) break;
      if (!(await slicer.pause())) return { ...SAMPLED, characters };
      const best = await bestWindow(pattern, item, affordable, embedder, settings.semantic_threshold);
      // A window that was not compared might have matched, so the answer stays unknown.
      if (best || affordable.length === windows.length) item.answers.set(pattern, best ? [best] : []);
    }
    if (evaluate(item.rule.condition, evidenceOf(item)))
      signals.push(...ruleSignals(item.rule, item, evidenceOf(item), 'semantics'));
  }
  return complete ? { status: 'ran', characters } : { ...SAMPLED, characters };
}

async function bestWindow(
  pattern: ModelPattern,
  item: Undecided,
  windows: Span[],
  embedder: Embedder,
  fallback: number,
): Promise<Span | undefined> {
  let best: Span | undefined;
  let bar = pattern.threshold ?? fallback;
  for (const window of windows) {
    const similarity = await embedder.similarity(pattern.text, sliceOf(item.reading.text, window).trim());
    if (similarity >= bar) [best, bar] = [window, similarity];
  }
  return best;
}

function windowsOf(item: Undecided): Span[] {
  const text = textAt(item);
  const parts = sentences(text).map((span) => shift(span, item.span.start));
  return parts.length > 1 && text.length <= WHOLE_TEXT ? [item.span, ...parts] : parts;
}
