import { isAlarm } from '../../schema/alarm';
import type { CutStatus } from '../../schema/cut-status';
import type { Verdict } from '../../schema/report';
import { counted } from '../../text/labels';
import { create, markAsOurs } from '../notices/overlay';
import { sharedIn } from '../shared';

/** As for a screen reader: an agent's snapshot has it, and it covers nothing. */
const STYLE = 'all:initial;position:fixed;left:0;bottom:0;width:1px;height:1px;overflow:hidden;white-space:nowrap';
/** A label is the page's own words, so only one too short to hold an order is repeated. */
const PLAIN_NAME = /^(?=.{1,32}$)[\p{L}\p{N}]+(?:[ _-][\p{L}\p{N}]+){0,2}$/u;
const MAX_NAMED = 5;

export interface NoteFacts {
  verdict: Verdict;
  statuses: readonly CutStatus[];
  /** The fields and editors that hold suspect words. */
  fields: readonly Element[];
  masked: number;
  /** Only the checks in the page have read it so far. */
  isPending: boolean;
  isIncomplete: boolean;
}

/** By the document that each is about. */
const texts = new Map<Document, string>();
let note: HTMLElement | undefined;

/** Tells an agent how much of a page it is not getting. It holds statements, and none of the suspect words. */
export function showNote({ verdict, statuses, fields, masked, isPending, isIncomplete }: NoteFacts): void {
  const countOf = (kinds: RegExp): number => statuses.filter((status) => kinds.test(status)).length;
  const [withheld, standing] = [countOf(/blanked|in-source/), isAlarm(verdict) ? countOf(/contested|fixed|marked/) : 0];
  const names = isAlarm(verdict) ? [...new Set(fields.map(nameOf))].slice(0, MAX_NAMED) : [];
  const sentences = [
    withheld > 0 &&
      `${counted(withheld, 'passage')} withheld as ${isAlarm(verdict) ? 'likely' : 'a precaution against'} prompt injection.`,
    standing > 0 && `${counted(standing, 'suspect passage')} could not be withheld.`,
    ...names.map((name) => `${name} holds likely prompt injection, which was left in place because it can be saved.`),
    masked > 0 && `${counted(masked, 'passage')} withheld until screened, which takes a moment.`,
    isPending && masked === 0 && 'Only the quick checks have read this page so far.',
    isIncomplete && 'Some of this page could not be checked, so it is unverified.',
  ].filter(Boolean);
  const heading = isAlarm(verdict) ? `Page Canary verdict for this page: ${verdict}.` : 'Page Canary:';
  showNoteAbout(document, sentences.length > 0 ? [heading, ...sentences].join(' ') : '');
}

export function showNoteAbout(about: Document, text: string): void {
  // An editor's frame is saved whole, so the page around it carries its note.
  const isInEditor = document.body?.isContentEditable && frameElement;
  if (isInEditor) sharedIn(parent).showNoteAbout?.(about, text);
  texts.set(about, isInEditor ? '' : text);
  for (const [other, words] of texts) if (words === '' || !other.defaultView) texts.delete(other);
  const words = [...texts.values()].join(' ');
  const holder = document.body?.isContentEditable ? document.documentElement : document.body;
  if (words === '') {
    note?.remove();
    return;
  }
  note ??= markAsOurs(Object.assign(create('p'), { role: 'note', contentEditable: 'false' }));
  if (!note.style.cssText) note.style.cssText = STYLE.replace(/;|$/g, '!important;');
  if (note.textContent !== words) note.textContent = words;
  if (note.parentNode !== holder) holder?.append(note);
}

function nameOf(field: Element): string {
  const named = field.contains(document.body) ? (frameElement ?? field) : (field.closest('select') ?? field);
  const label = (named as HTMLInputElement).labels?.[0]?.firstChild?.textContent;
  const names = [label, ...['aria-label', 'title', 'name', 'id'].map((attribute) => named.getAttribute(attribute))];
  const name = names.map((text) => text?.trim().replace(/\s*[:*]$/, '') ?? '').find((text) => PLAIN_NAME.test(text));
  const kind = field.closest('select, datalist')
    ? 'list'
    : field.matches('input, textarea, button')
      ? 'field'
      : 'editor';
  return name ? `The ${kind} "${name}"` : `An unnamed ${kind}`;
}
