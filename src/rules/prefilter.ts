/**
 * Spares a regex the texts that lack its words. /(?:ignore|forget) (?:all )?rules/ needs one of "ignore" and "forget",
 * and "rules". A text is indexed once by its runs of three characters, and a word can be there only if all its runs are.
 * Spacing, emphasis and typographic punctuation are levelled, so that one index serves a text before and after normalising.
 */

import { plainTypography } from '../text/normalise';

/** Every key must be in the text, and one need of each choice met. */
export interface Need {
  keys: number[];
  choices: Need[][];
}

const NOTHING: Need = { keys: [], choices: [] };

/** The key of any character beyond ASCII, but for everyday dashes and quotation marks. */
const RARE = 0x5eed;
const RARE_NEED: Need = { keys: [RARE], choices: [] };

const MAX_WORD = 100;
/** About thirty bits for each key of a full stretch. */
const INDEX_WORDS = 1024;
const SPACE = 32;
const LEFT_OUT = 0xffff;
const FOLDED = new Uint16Array(0x10000);

const EVERYDAY = String.fromCharCode(...Array(0x80).keys(), ...Array.from({ length: 0x18 }, (_, at) => 0x2010 + at));

// Whatever is not plainly one character is read as "anything", which only makes the need weaker.
const TOKEN =
  /\\[xuUpPck\d](?:\{[^{}]*\}|\w{0,8})|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*\]|\((?:\?(?:<?[=!]|P?<\w+>|[\w-]*:))?|(?:[*+?]|\{\d*(?:,\d*)?\})\??|./gsu;
const OPTIONAL = /^(?:[*?]|\{0*[,}])/;
const REPEAT = /^(?:[*+?]|\{[\d,])/;
const CHARACTER = /^(?:\\([^\w])|([^\\.^$[{}]))$/su;

export class TextIndex {
  private readonly bits = new Int32Array(INDEX_WORDS);

  /** Forgets the texts before. A new array for each would cost more than indexing a short text. */
  reset(): this {
    this.bits.fill(0);
    return this;
  }

  add(text: string): this {
    const { bits } = this;
    const keys = keysOf(text);
    for (let index = 0; index < keys.length; index++) {
      const key = keys[index] as number;
      (bits[(key >>> 5) & (INDEX_WORDS - 1)] as number) |= 1 << key;
    }
    return this;
  }

  meets({ keys, choices }: Need): boolean {
    const { bits } = this;
    for (const key of keys) if (((bits[(key >>> 5) & (INDEX_WORDS - 1)] as number) & (1 << key)) === 0) return false;
    for (const options of choices) if (!this.meetsAny(options)) return false;
    return true;
  }

  private meetsAny(options: readonly Need[]): boolean {
    for (const option of options) if (this.meets(option)) return true;
    return false;
  }
}

/** What any text must hold for the regex to match, in JavaScript's syntax or RE2's. */
export function needOf(source: string): Need {
  const body = source.replace(/^\(\?[ims]+\)/, '');
  if (/\\Q|\(\?[\w-]*\)/.test(body)) return NOTHING;
  return choiceFrom((body.match(TOKEN) ?? []).reverse());
}

/** Reads alternatives up to the end of a group. */
function choiceFrom(tokens: string[]): Need {
  const options: Need[] = [];
  let parts: (Need | string)[] = [];
  for (let token = tokens.pop(); token !== undefined && token !== ')'; token = tokens.pop()) {
    if (token === '|') {
      options.push(sequenceOf(parts));
      parts = [];
    } else if (token.startsWith('(')) {
      const inner = choiceFrom(tokens);
      parts.push(/[=!]$/.test(token) ? NOTHING : inner);
    } else if (REPEAT.test(token)) {
      // "ab+c" needs "ab" but not "abc", and "ab?c" neither.
      const repeated = parts.pop() ?? NOTHING;
      parts.push(OPTIONAL.test(token) ? NOTHING : repeated, NOTHING);
    } else parts.push(CHARACTER.exec(token)?.slice(1).join('') ?? (isRareClass(token) ? RARE_NEED : NOTHING));
  }
  options.push(sequenceOf(parts));
  if (options.includes(NOTHING)) return NOTHING;
  return options.length === 1 ? (options[0] as Need) : { keys: [], choices: [options] };
}

/** A class of escapes, such as [\u200b-\u200d], that holds no everyday character in either letter case. */
function isRareClass(token: string): boolean {
  if (!/^\[(?:\\u(?:[\da-f]{4}|\{[\da-f]{4,8}\})(?:-(?=\\))?)+\]$/i.test(token)) return false;
  return !new RegExp(token, 'iu').test(EVERYDAY);
}

function sequenceOf(parts: readonly (Need | string)[]): Need {
  const need: Need = { keys: [], choices: [] };
  let word = '';
  for (const part of [...parts, NOTHING]) {
    if (typeof part === 'string') {
      word += part;
      continue;
    }
    need.keys.push(...keysOf(word.slice(0, MAX_WORD)), ...part.keys);
    need.choices.push(...part.choices);
    word = '';
  }
  return need.keys.length + need.choices.length === 0 ? NOTHING : need;
}

let scratch = new Int32Array(0);

/** Valid until the next call. A sign, or a character beyond ASCII, is a key by itself too: a Chinese word may have two. */
function keysOf(text: string): Int32Array {
  if (scratch.length <= 2 * text.length) scratch = new Int32Array(2 * text.length + 1);
  const keys = scratch;
  let count = 0;
  let run = 0;
  let hasRare = false;
  let last = 0;
  let length = 0;
  for (let index = 0; index < text.length; index++) {
    const written = text.charCodeAt(index);
    const code = FOLDED[written] || fold(written);
    if (code === LEFT_OUT || (code === SPACE && last === SPACE)) continue;
    last = code;
    if (code > 0x7f && (code < 0x2010 || code > 0x2027)) hasRare = true;
    run = ((run << 7) ^ code) & 0x1fffff;
    if (code > 90 || (code < 65 && code > 32)) keys[count++] = Math.imul(code, 0x9e3779b1) >>> 8;
    if (++length > 2) keys[count++] = Math.imul(run, 0x9e3779b1) >>> 8;
  }
  if (hasRare) keys[count++] = RARE;
  return keys.subarray(0, count);
}

/** Both steps are needed to bring together all that a regex takes for one letter, such as K and the Kelvin sign. */
function fold(code: number): number {
  const levelled = plainTypography(String.fromCharCode(code).replace(/[\t\n\r]/, ' '));
  if (/[\ud800-\udfff\uffff]/.test(levelled)) FOLDED[code] = 0xd800;
  else FOLDED[code] = /[*_]/.test(levelled) ? LEFT_OUT : levelled.toLowerCase().toUpperCase().charCodeAt(0);
  return FOLDED[code] ?? code;
}
