import weights from 'virtual:first-pass';
import { fromBase64 } from '@exodus/bytes/base64.js';
import { firstPassOf } from '../../models/first-pass';
import { BUILT_IN_FILES } from '../../rules/built-in';
import { loadRules } from '../../rules/load';
import type { Rule } from '../../rules/rule';
import { prescreen } from '../../screen/prescreen';
import { textSource } from '../../sources/text';
import type { Prescreener } from './link';

const firstPass = firstPassOf(fromBase64(weights.base64), weights.calibration);
let compiled: { key: string; rules: Rule[] } | undefined;

export const run: Prescreener['run'] = (input, { rules: files, settings }) => {
  const key = JSON.stringify(files);
  if (compiled?.key !== key) compiled = { key, rules: loadRules(BUILT_IN_FILES, files) };
  const tools = { rules: compiled.rules, settings, firstPass };
  if ('passages' in input) return prescreen({ passages: [...input.passages], gaps: [] }, tools, 'mask');
  const origin = input.channel === 'tool' ? 'instructions' : undefined;
  return prescreen({ ...textSource(input.text), origin }, tools, 'sideChannel');
};
