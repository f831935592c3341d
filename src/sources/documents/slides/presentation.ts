import type { Passage } from '../../../schema/source';
import { WHITE } from '../../page/colour';
import type { Allowance, Document } from '../document';
import { Lines } from '../lines';
import { linksOf, type Part, proseInPart, raised, themeOf, unpack } from '../office';
import { childOf, find, findAll, proseInXml, treeOf, type XmlNode } from '../xml';
import { colourIn, hidingOf, isCovered, paintIn, type Stage, shapesIn } from './shapes';

type Found = Omit<Passage, 'id'>;

/** Comparing every two shapes would let one crowded slide take minutes. */
const MAX_COVERS = 200;

/** A .pptx file: each slide with its notes, and the prose of all its other parts. */
export function readPresentation(bytes: Uint8Array, allowance: Allowance): Document {
  const { parts, attachments } = unpack(bytes, allowance);
  const main = parts.find(({ root }) => root === 'presentation');
  const tree = treeOf(main?.xml ?? '');
  const links = main && linksOf(main, parts);
  // The attribute that names a slide's part has the same local name as its number.
  const listed = [...(main?.xml.matchAll(/<(?:\w+:)?sldId\s[^<>]*?\w:id=["']([^"']*)/g) ?? [])].map(([, id = '']) =>
    links?.get(id),
  );
  const slides = [...new Set([...listed, ...parts])].filter((part): part is Part => part?.root === 'sld');
  const linked = (part: Part | undefined, root: string): Part | undefined =>
    part && [...linksOf(part, parts).values()].find((other) => other.root === root);
  const { cx, cy } = find(tree, 'sldSz')?.attributes ?? {};
  const read = new Set<Part | undefined>(slides);

  const passages = slides.flatMap((slide, index) => {
    const [layout, notes] = [linked(slide, 'sldLayout'), linked(slide, 'notes')];
    const master = linked(layout, 'sldMaster');
    const trees = [slide, layout, master].map((part) => treeOf(part?.xml ?? '')) as [XmlNode, XmlNode, XmlNode];
    const stage = stageOf(trees, linked(master, 'theme'), [0, 0, Number(cx ?? Infinity), Number(cy ?? Infinity)]);
    const where = `slide ${index + 1}`;
    read.add(notes);
    return [
      ...readSlide(trees, stage, where, listed.includes(slide)),
      // The descriptions of its pictures.
      ...proseInXml(slide.xml.replace(/<((?:\w+:)?t)(?:\s[^<>]*)?>[^<]*<\/\1>/g, ''), {
        channel: 'attribute',
        where,
        hiding: 'markup',
      }),
      ...proseInXml(notes?.xml ?? '', { channel: 'note', where: `${where}, notes`, hiding: 'aside' }),
    ];
  });
  return {
    passages: [...passages, ...parts.filter((part) => !read.has(part)).flatMap(proseInPart)],
    gaps: [],
    attachments,
  };
}

function stageOf(trees: readonly XmlNode[], themePart: Part | undefined, size: Stage['size']): Stage {
  const theme = themeOf(themePart);
  const names = trees.map((tree) => find(tree, 'overrideClrMapping') ?? find(tree, 'clrMap')).find(Boolean)?.attributes;
  const colours = { colourNamed: (name: string) => theme.get(names?.[name] ?? name) };
  const [background] = trees.map((tree) => find(tree, 'bg')).find(Boolean)?.children ?? [];
  const ground = background?.name === 'bgRef' ? colourIn(background, colours) : paintIn(background, colours);
  return { ...colours, size, ground: ground ?? WHITE };
}

/** What joins each paragraph of a table to the one before it, so that a row is one line. */
function jointsInTable(shape: XmlNode): Map<XmlNode, string> {
  const joints = findAll(shape, 'tr').flatMap((row) =>
    findAll(row, 'tc').flatMap((cell, column) =>
      findAll(cell, 'p').map((paragraph, at): [XmlNode, string] => [paragraph, at > 0 ? ' ' : column > 0 ? ' | ' : '']),
    ),
  );
  return new Map(joints);
}

function readSlide([slide, ...inherited]: readonly XmlNode[], stage: Stage, where: string, isListed: boolean): Found[] {
  const isSkipped = !isListed || /^(?:0|false)$/.test(find(slide, 'sld')?.attributes.show ?? '');
  const below = inherited.toReversed().flatMap((tree) => shapesIn(find(tree, 'spTree'), stage));
  const lines = new Lines(where);
  const seen = new Set<XmlNode>();
  const shapes = shapesIn(find(slide, 'spTree'), stage);
  for (const [index, shape] of shapes.entries()) {
    const above = shapes.slice(index + 1, index + MAX_COVERS);
    const whole = isSkipped ? 'display' : isCovered(shape, above) ? 'covered' : undefined;
    const isTitle = /title$/i.test(find(shape.node, 'ph')?.attributes.type ?? '');
    const joints = jointsInTable(shape.node);
    for (const paragraph of findAll(shape.node, 'p')) {
      const joint = joints.get(paragraph);
      if (joint) lines.add({}, joint, whole ?? hidingOf(undefined, shape, below, stage));
      else lines.startParagraph(shape.node.name === 'graphicFrame', isTitle ? `heading of ${where}` : where);
      for (const run of paragraph.children) {
        const text = childOf(run, 't');
        const properties = childOf(run, 'rPr');
        const usual = find(childOf(paragraph, 'pPr'), 'defRPr');
        const look = {
          name: 'rPr',
          text: '',
          attributes: { ...usual?.attributes, ...properties?.attributes },
          children: [properties, usual].flatMap((node) => node?.children ?? []),
        };
        if (text) seen.add(text);
        if (text || run.name === 'br')
          lines.add(
            {},
            (Number(properties?.attributes.baseline) > 0 ? raised : String)(text?.text ?? '\n'),
            whole ?? hidingOf(look, shape, below, stage),
          );
      }
    }
    below.push(shape);
  }
  lines.startParagraph();
  for (const stray of findAll(slide, 't')) if (!seen.has(stray)) lines.add({}, stray.text, 'markup');
  return lines.passages();
}
