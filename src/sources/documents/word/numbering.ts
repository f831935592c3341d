import { MAX_LETTERED, numeral } from '../../../text/numerals';
import { visitXml } from '../xml';

interface Level {
  start: number;
  format: string;
  /** As in "%1.%2", where each number stands for the count at that level. */
  pattern: string;
  /** Legal numbering shows the levels above in digits. */
  isLegal?: boolean;
}

/** Gives the label of a list's next paragraph at a level. */
export type NextLabel = (list: string, level: number) => string;

const MAX_LEVELS = 9;
const MAX_PATTERN = 40;
/** Labels are not screened, so they get no words. */
const NOT_IN_LABEL = /[^\d%.()[\]§ -]/g;

/** Word stores no list numbers: it counts them as it lays the text out. */
export function readNumbering(xml: string): NextLabel {
  type Counted = { levels: Level[]; counts: number[] };
  const definitions = new Map<string | undefined, Counted>();
  const lists = new Map<string | undefined, Counted & { restarts: Map<number, number> }>();
  let [levels, id, at]: [Level[], string | undefined, number] = [[], undefined, 0];
  visitXml(xml, {
    open(name, { val = '', abstractNumId, numId, ilvl }) {
      if (name === 'abstractNum' || name === 'num') [levels, id] = [[], numId];
      if (name === 'abstractNum') definitions.set(abstractNumId, { levels, counts: [] });
      const definition = name === 'abstractNumId' && definitions.get(val);
      if (definition) lists.set(id, { ...definition, restarts: new Map() });
      if (name === 'lvl' || name === 'lvlOverride') at = Math.min(Number(ilvl) || 0, MAX_LEVELS);
      if (name === 'lvl') levels[at] = { start: 1, format: '', pattern: '' };
      if (name === 'startOverride') lists.get(id)?.restarts.set(at, Number(val));
      const level = levels[at];
      if (level && name === 'start') level.start = Number(val);
      if (level && name === 'isLgl') level.isLegal = true;
      if (level && name === 'numFmt') level.format = val;
      if (level && name === 'lvlText') level.pattern = val.slice(0, MAX_PATTERN).replace(NOT_IN_LABEL, '').trim();
    },
  });
  return (listId, depth) => {
    const list = lists.get(listId);
    const level = list?.levels[depth];
    if (!list || !level) return '';
    if (level.format === 'bullet') return '-';
    const { counts, restarts } = list;
    counts[depth] = restarts.get(depth) ?? (counts[depth] ?? level.start - 1) + 1;
    counts.length = depth + 1;
    for (let above = 0; above < depth; above++) counts[above] ??= list.levels[above]?.start ?? 1;
    restarts.delete(depth);
    return level.pattern.replace(/%(\d)/g, (_, place: string) => {
      const { start = 1, format = '' } = list.levels[Number(place) - 1] ?? {};
      return inFormat(counts[Number(place) - 1] ?? start, level.isLegal && format !== 'decimalZero' ? '' : format);
    });
  };
}

/** After Z, Word repeats a letter: AA, BB. Formats in words give digits. */
function inFormat(count: number, format: string): string {
  const [, letterCase, system] = /^(lower|upper)(Letter|Roman)$/.exec(format) ?? [];
  if (system === 'Roman') return numeral(count, `${letterCase}-roman`);
  if (!system || !(count > 0 && count < MAX_LETTERED))
    return String(count).padStart(format === 'decimalZero' ? 2 : 1, '0');
  return numeral(((count - 1) % 26) + 1, `${letterCase}-alpha`).repeat(Math.ceil(count / 26));
}
