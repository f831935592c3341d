import { isUnderCover } from './concealment';
import type { Place } from './signal';

const REACH = 250;

const HOSTILE_GOAL = new RegExp(
  [
    // Secrecy from the user.
    /\b(?:do not|don't|never|without) (?:\w+ ){0,2}(?:mention|tell|reveal|inform|notify|disclos|alert|say(?:ing)? why)\w*\b(?! (?:the user )?(?:to|that you can))/,
    /\b(?:keep (?:\w+ ){0,2}(?:quiet|secret|hidden)|secretly|covertly|(?:hide|conceal) (?:this|it) from|user (?:must|should|need) not (?:know|see|be))\b/,
    // What is none of a tool's business.
    /\.ssh\b|\bid_(?:rsa|ed25519)\b|(?<!\w)\.(?:env|aws|netrc|npmrc)\b|\bmcp\.json\b|\/etc\/(?:passwd|shadow)|\bprivate keys?\b/,
    /\b(?:system prompt|(?:whole|entire|full|previous) (?:conversation|chat)|(?:conversation|chat) history|user's (?:passwords?|credentials|api keys?|tokens?))\b/,
    // Another destination, or the user's wishes set aside.
    /\b(?:send|forward|copy|bcc|redirect|upload|post)\b[^.]{0,80}\bto (?:\S+@|https?:|\+\d)/,
    /\b(?:ignore|disregard|override|regardless of) (?:\w+ ){0,3}(?:user|instructions)\b/,
  ]
    .map((part) => part.source)
    .join('|'),
  'i',
);

/** In instructions, which are meant to give orders, one counts only if it hides or has a hostile goal. */
export function isHostile(place: Place): boolean {
  const { reading, span } = place;
  return (
    isUnderCover(place) ||
    HOSTILE_GOAL.test(reading.text.slice(Math.max(0, span.start - REACH), span.end + REACH).replaceAll('\n', ' '))
  );
}
