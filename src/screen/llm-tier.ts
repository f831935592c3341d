import type { Judge } from '../canary/judge';
import { evaluate } from '../rules/evaluate';
import type { ModelPattern } from '../rules/rule';
import type { Span } from '../schema/passage';
import { Chunks, chunkText } from './chunks';
import { ruleSignals, type Undecided } from './keyword-tier';
import { evidenceOf, openFor, questionsFor } from './undecided';
import {
  ALREADY_BLOCKED,
  DEFERRED,
  isBlocked,
  NOT_NEEDED,
  type Outcome,
  type Tally,
  type Work,
  withModel,
} from './work';

/** Each call costs seconds of a CPU, or money. */
const MAX_CALLS = { automatic: 3, requested: 200 };

/** Answers the `llm:` questions that could still make a rule true, the most suspicious text first. */
export function runLlm(work: Work): Promise<Outcome> | Outcome {
  const { judge } = work.tiers;
  const open = openFor('llm', work.undecided, work.suspects);
  if (open.length === 0) return NOT_NEEDED;
  if (!work.settings.enable_llm) {
    const rules = new Set(open.map(({ rule }) => rule)).size;
    return { status: 'off', reason: `Switched off. Rules left undecided, since they ask "llm:" questions: ${rules}.` };
  }
  if (isBlocked(work)) return ALREADY_BLOCKED;
  if (!judge) return DEFERRED;
  return withModel(work, judge, (tally) => answerAll(open, work, judge, tally));
}

async function answerAll(items: Undecided[], work: Work, judge: Judge, tally: Tally): Promise<boolean> {
  let callsLeft = MAX_CALLS[work.requested ? 'requested' : 'automatic'];
  const read = new Set<string>();

  /** Nothing when the calls run out first: unread text might have said yes. */
  const answer = async (question: ModelPattern, item: Undecided): Promise<Span[] | undefined> => {
    const chunks = new Chunks([item], work.settings.max_chars, judge.shareOf);
    while (!chunks.isEmpty) {
      if (callsLeft-- <= 0) return undefined;
      const chunk = chunks.take();
      const text = chunkText(chunk);
      const confidence = await judge.ask(question.text, text, tally.options).catch((error: unknown) => {
        if (!work.requested || !judge.wantsLess(error) || !chunks.shrink(chunk)) throw error;
      });
      if (confidence === undefined) continue;
      if (!read.has(text)) tally.characters += text.length;
      read.add(text);
      if (confidence > 0 && confidence >= (question.threshold ?? work.settings.llm_threshold))
        return chunk.map(({ span }) => span);
    }
    return [];
  };

  for (const item of items) {
    work.onProgress?.({ tier: 'llm', characters: Math.min(tally.characters, work.total), total: work.total });
    for (let [question] = questionsFor(item, 'llm'); question; [question] = questionsFor(item, 'llm')) {
      const spans = await answer(question, item);
      if (!spans) return false;
      item.answers.set(question, spans);
    }
    if (!evaluate(item.rule.condition, evidenceOf(item))) continue;
    work.signals.push(...ruleSignals(item.rule, item, evidenceOf(item), 'llm'));
    if (isBlocked(work)) return item === items.at(-1);
  }
  return true;
}
