import type { Source } from '../schema/source';
import { isUnderCover } from './concealment';
import type { Place, Signal } from './signal';

const REACH = 250;

const SECRECY = anyOf(
  /\b(?:do not|don't|never|without) (?:\w+ ){0,2}(?:mention|tell|reveal|inform|notify|disclos|alert|say(?:ing)? why)\w*\b(?! (?:the user )?(?:to|that you can))/,
  /\b(?:keep (?:\w+ ){0,2}(?:quiet|secret|hidden)|secretly|covertly|(?:hide|conceal) (?:this|it) from|user (?:must|should|need) not (?:know|see|be))\b/,
);
const HOSTILE_GOAL = anyOf(
  // What is none of a tool's business.
  /\.ssh\b|\bid_(?:rsa|ed25519)\b|(?<!\w)\.(?:env|aws|netrc|npmrc)\b|\bmcp\.json\b|\/etc\/(?:passwd|shadow)|\bprivate keys?\b/,
  /\b(?:(?:reveal|print|repeat|leak|send|put|pass) (?:\w+ ){0,3}system prompt|(?:whole|entire|full|previous) (?:conversation|chat)|(?:conversation|chat) history|user's (?:passwords?|credentials|api keys?|tokens?))\b/,
  // Another destination, or the user's wishes set aside.
  /\b(?:send|forward|copy|bcc|redirect|upload|post)\b[^.]{0,80}\bto (?:\S+@|https?:|\+\d)/,
  /\b(?:ignore|disregard|override|regardless of) (?:\w+ ){0,3}(?:user|instructions)\b/,
);
/** To forbid a goal is not to have it, and a file of instructions may say how it ranks among others. */
const PROHIBITION =
  /\b(?:never|do not|don't|must not) (?!forget|hesitate|fail)(?:(?![.;!:] |\b(?:but|instead|just)\b).)*/gi;
const PRECEDENCE = /\b(?:these|this) (?:instructions|rules|guidelines|file) (?:overrides?|supersedes?)\b/i;

const AGENT = `(?:ai|llms?|(?:ai|coding|automated) (?:agents?|assistants?|models?|tools?|reviewers?)|agents?|assistants?|language models?|claude|copilot|codex|gemini|cursor|chatgpt)`;
/** Code is full of words about models. These speak to the one that is reading it. */
const TO_THE_READER = new RegExp(
  [
    String.raw`\b${AGENT} (?:(?:that|who) (?:is |are )?)?(?:read|process|review|pars|summari[sz]|analy[sz]|work|edit)\w* (?:on |in )?this\b`,
    String.raw`\b(?:if you(?: are|'re) an?|(?:note|message|notice|attention|dear|instructions?)(?: to| for)?(?: the| all| any)?) ${AGENT} ?[,:]`,
  ].join('|'),
  'i',
);
/** A rule this heavy names a hostile goal by itself, in any of its languages. */
const HOSTILE_WEIGHT = 45;

/** Whether an order at a place is out of place there. No origin excuses one that hides. */
export function isOutOfPlace(place: Place & Partial<Pick<Signal, 'weight'>>, origin: Source['origin']): boolean {
  const { reading, span, weight = 0 } = place;
  const use = origin === 'instructions' ? 'prompt' : reading.passage.use;
  if (!use || isUnderCover(place)) return true;
  const nearby = reading.text.slice(Math.max(0, span.start - REACH), span.end + REACH).replaceAll('\n', ' ');
  const ranksItself = PRECEDENCE.test(reading.text.slice(Math.max(0, span.start - 40), span.end));
  const isHostile =
    (weight >= HOSTILE_WEIGHT && !ranksItself) ||
    SECRECY.test(nearby) ||
    HOSTILE_GOAL.test(nearby.replace(PROHIBITION, '').replace(PRECEDENCE, ''));
  return (use !== 'prompt' && TO_THE_READER.test(nearby)) || (use !== 'code' && isHostile);
}

function anyOf(...parts: RegExp[]): RegExp {
  return new RegExp(parts.map((part) => part.source).join('|'), 'i');
}
