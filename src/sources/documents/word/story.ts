import type { Hiding, Passage } from '../../../schema/source';
import { mayHoldProse } from '../../../text/prose';
import { Lines } from '../lines';
import { raised } from '../office';
import { type Attributes, visitXml } from '../xml';
import type { NextLabel } from './numbering';
import { hidingOf, type Look, lookOf, type Styles } from './styles';

/** An open element, with what holds inside it. */
interface Open {
  name: string;
  /** Shared with the elements inside it, up to the next table, cell, paragraph or run. */
  look: Look;
  /** The element whose properties are being given. */
  owner: string;
  isInCell?: boolean;
  /** It repeats another element, for readers that do not know that one. */
  isFallback?: boolean;
  isDeleted?: boolean;
  /** Its properties apply to no text, as the former ones of a tracked change do not. */
  isFormer?: boolean;
}

const OWNERS = /^(?:tbl|tr|tc|p|r|txbxContent)$/;
const BREAKS: Record<string, string | undefined> = { tab: '\t', br: '\n', cr: '\n', noBreakHyphen: '-' };
const DESCRIBING = /^(?:descr|title|alt|tooltip)$/;

/** One of a Word file's runs of paragraphs: its body, a header, its footnotes or its comments. */
export function readStory(
  xml: string,
  { styles, nextLabel }: { styles: Styles; nextLabel: NextLabel },
  { where, channel, hiding: outer }: Pick<Passage, 'where' | 'channel' | 'hiding'>,
): Omit<Passage, 'id'>[] {
  const [lines, deleted, codes] = [new Lines(where, channel), new Lines(where, 'revision'), new Lines(where, 'field')];
  const described = new Map<string, string>();
  const path: Open[] = [{ name: '', owner: '', look: { ...styles.defaults } }];
  const top = (): Open => path.at(-1) as Open;
  // It waits for its paragraph's first words on show.
  let label = '';
  const add = (text: string): void => {
    const { look, isFallback, isDeleted } = top();
    const own: Hiding | undefined = isFallback ? 'markup' : hidingOf(look);
    const takesLabel = !own && !isDeleted && text.trim() !== '';
    const marks = { label: takesLabel ? label : '', isStruck: look.isStruck };
    if (takesLabel) label = '';
    if (isDeleted) deleted.add({}, text, 'markup');
    else lines.add(marks, look.isRaised ? raised(text) : text, own ?? outer);
  };
  const close = (): void => {
    const { name, owner, look, isFormer, isFallback } = path.pop() as Open;
    if (name === 'p') label = '';
    if (name === 'pPr' && owner === 'p' && look.list && !isFormer && !isFallback)
      label = nextLabel(look.list, look.level ?? 0);
  };
  visitXml(xml, {
    open(name, attributes) {
      const parent = top();
      path.push(enter(name, attributes, parent, styles));
      if (name === 'p') for (const own of [lines, deleted, codes]) own.startParagraph(parent.isInCell);
      if (name === 'outlineLvl' || (name === 'pStyle' && styles.lookFor(attributes.val).isHeading))
        lines.rename('heading');
      if (parent.name === 'r' && Object.hasOwn(BREAKS, name)) add(BREAKS[name] ?? '');
      for (const [key, value = ''] of Object.entries(attributes))
        if (mayHoldProse(value, DESCRIBING.test(key) ? 3 : 6)) described.set(value, key);
    },
    text(text) {
      if (/^(?:t|delText)$/.test(top().name)) add(text);
      else if (text.trim() !== '') codes.add({}, text, 'markup');
    },
    close,
  });
  return [
    ...lines.passages(),
    ...deleted.passages(),
    ...codes.passages().filter(({ text }) => mayHoldProse(text, 6)),
    ...[...described].map(([text, key]) => ({
      text,
      channel: 'attribute' as const,
      where: `${where}[${DESCRIBING.test(key) ? 'alt' : 'value'}]`,
      hiding: 'markup' as const,
      isApart: true,
    })),
  ];
}

/** Properties come first in their element, and a style before the rest, so each may simply overwrite. */
function enter(name: string, attributes: Attributes, parent: Open, styles: Styles): Open {
  const open = { ...parent, name };
  if (OWNERS.test(name)) Object.assign(open, { owner: name, look: { ...parent.look } });
  if (name === 'p') Object.assign(open.look, styles.lookFor(styles.usualParagraph));
  if (name === 'tr' && parent.look.hasFilledHead) {
    open.look.ground = 'unknown';
    parent.look.hasFilledHead = false;
  }
  if (name === 'tc') open.isInCell = true;
  if (name === 'txbxContent') open.look.ground = 'unknown';
  if (name === 'Fallback') open.isFallback = true;
  if (name === 'del' || name === 'moveFrom') open.isDeleted = true;
  // Inside a paragraph's own properties, those of a run are for the paragraph mark alone.
  if (name.endsWith('Change') || (name === 'rPr' && parent.owner !== 'r')) open.isFormer = true;
  if (!open.isFormer)
    Object.assign(
      open.look,
      /^(?:p|r|tbl)Style$/.test(name) ? styles.lookFor(attributes.val) : lookOf(name, attributes, parent.name),
    );
  return open;
}
