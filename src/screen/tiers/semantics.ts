import type { Embedder } from '../../models/embedder';
import { evaluate } from '../../rules/evaluate';
import type { ModelPattern } from '../../rules/rule';
import type { Span } from '../../schema/source';
import { shift, sliceOf } from '../../text/spans';
import { sentences } from '../../text/split';
import type { Pace } from '../pace';
import { type Signal, textAt } from '../signal';
import { ruleSignals, type Undecided } from './keywords';
import { evidenceOf, questionsFor } from './undecided';

interface SemanticOptions {
  /** For a pattern that states none. */
  threshold: number;
  maxWindows: number;
  pace: Pace;
}

interface SemanticResult {
  signals: Signal[];
  characters: number;
  /** Whether every open pattern was answered. */
  complete: boolean;
}

/** A text this short is also compared whole, as NOVA would compare it. */
const WHOLE_TEXT = 400;

/** Answers `semantics:` patterns in the order given, until the allowance of windows is spent. */
export async function runSemantics(
  items: readonly Undecided[],
  embedder: Embedder,
  options: SemanticOptions,
): Promise<SemanticResult> {
  const signals: Signal[] = [];
  const embedded = new Set<string>();
  let characters = 0;
  let complete = true;
  const mayEmbed = (text: string): boolean => {
    if (embedded.has(text)) return true;
    if (embedded.size >= options.maxWindows) return false;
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
      if (!(await options.pace())) return { signals, characters, complete: false };
      const best = await bestWindow(pattern, item, affordable, embedder, options.threshold);
      // A window that was not compared might have matched, so the answer stays unknown.
      if (best || affordable.length === windows.length) item.answers.set(pattern, best ? [best] : []);
    }
    if (evaluate(item.rule.condition, evidenceOf(item)))
      signals.push(...ruleSignals(item.rule, item, evidenceOf(item), 'semantics'));
  }
  return { signals, characters, complete };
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
