import { rewrite } from '../rewrite';
import { matchesOf, spanOf } from '../spans';
import { type Decoder, decodeAround } from './decoder';

const INLINE_TAG = String.raw`<\/?(?:a|b|i|u|em|strong|span|code|font)(?: [^<>]{0,300})?>`;
const MARK = new RegExp(String.raw`\]\([^()\s]{0,500}\)|[[\`]|${INLINE_TAG}`, 'gi');
const MARK_IN_SENTENCE = new RegExp(String.raw`\w ?(?:[[\`]|${INLINE_TAG})\w|\w(?:\]\([^()\s]{0,500}\)|\`) \w`, 'gi');
const REACH = 100;

/** Links, code spans and inline tags part the words of a sentence without parting its meaning. */
export const decodeInlineMarkup: Decoder = (text) =>
  decodeAround('markup', text, matchesOf(MARK_IN_SENTENCE, text).map(spanOf), REACH, (all) =>
    rewrite(all, MARK, () => ''),
  );
