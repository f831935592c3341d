import type { Answerer } from '../../canary/answerer';
import { evaluate } from '../../rules/evaluate';
import type { ModelPattern } from '../../rules/rule';
import type { Span } from '../../schema/source';
import { isBlocked, type Screening } from '../screening';
import { Chunks, chunkText } from './chunks';
import { ruleSignals, type Undecided } from './keywords';
import { ALREADY_BLOCKED, DEFERRED, NOT_NEEDED, type Outcome } from './outcome';
import { evidenceOf, openFor, questionsFor } from './undecided';
import { type Tally, withModel } from './with-model';

/** Answers the `llm:` questions that could still make a rule true, the most suspicious text first. */
export function runLlm(screening: Screening): Promise<Outcome> | Outcome {
  const { answerer } = screening.tiers;
  const open = openFor('llm', screening.undecided, screening.suspects);
  if (open.length === 0) return NOT_NEEDED;
  if (!screening.settings.enable_llm) {
    const rules = new Set(open.map(({ rule }) => rule)).size;
    return {
      status: 'off',
      cause: 'undecided',
      reason: `Switched off. Rules left undecided, since they ask "llm:" questions: ${rules}.`,
    };
  }
  if (isBlocked(screening)) return ALREADY_BLOCKED;
  if (!answerer) return DEFERRED;
  return withModel(screening, answerer, (tally) => answerAll(open, screening, answerer, tally));
}

async function answerAll(items: Undecided[], screening: Screening, answerer: Answerer, tally: Tally): Promise<boolean> {
  let callsLeft = screening.budget.llmCalls;
  const read = new Set<string>();

  /** Nothing when the calls run out first: unread text might have said yes. */
  const answer = async (question: ModelPattern, item: Undecided): Promise<Span[] | undefined> => {
    const chunks = new Chunks([item], screening.settings.max_chars, answerer.shareOf);
    while (!chunks.isEmpty) {
      if (callsLeft-- <= 0) return undefined;
      const chunk = chunks.take();
      const text = chunkText(chunk);
      const confidence = await answerer.ask(question.text, text, tally.options).catch((error: unknown) => {
        if (!screening.budget.readsAll || !answerer.wantsLess(error) || !chunks.shrink(chunk)) throw error;
      });
      if (confidence === undefined) continue;
      if (!read.has(text)) tally.characters += text.length;
      read.add(text);
      if (confidence > 0 && confidence >= (question.threshold ?? screening.settings.llm_threshold))
        return chunk.map(({ span }) => span);
    }
    return [];
  };

  for (const item of items) {
    screening.onProgress?.({
      tier: 'llm',
      characters: Math.min(tally.characters, screening.total),
      total: screening.total,
    });
    for (let [question] = questionsFor(item, 'llm'); question; [question] = questionsFor(item, 'llm')) {
      const spans = await answer(question, item);
      if (!spans) return false;
      item.answers.set(question, spans);
    }
    if (!evaluate(item.rule.condition, evidenceOf(item))) continue;
    screening.signals.push(...ruleSignals(item.rule, item, evidenceOf(item), 'llm'));
    if (isBlocked(screening)) return item === items.at(-1);
  }
  return true;
}
