import { createHash } from 'node:crypto';
import { readFileSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { MAX_FILE_BYTES } from '../../schema/limits';
import { isUtf8 } from '../../text/files';
import { isDocument } from '../../text/paths';
import { pathsIn } from '../guard/call';
import type { Cleaned, Item } from '../guard/screen-result';
import { complain } from '../output';
import { writeWhole } from '../write-whole';
import type { OpenCall } from './calls';

/** A Markdown link, a file: address, or a path with line numbers, as Playwright MCP names its console log. */
const LINK = /(?<=\]\()[^()\n#]{1,500}(?=[#)])|file:\/\/[^\s"'()<>#]{1,500}|(?<=^|\s)[^\s()#]{1,500}(?=#L\d)/g;
const MEDIA = /\.(?:png|jpe?g|gif|webp|avif|ico|webm|mp[34]|wav)$/i;
const COPIES = '.page-canary';
/** In place of a link to a file that could not be cleaned. */
const NO_COPY = 'page-canary:withheld';
/** File systems round their times down. */
const CLOCK_SLACK_MS = 20;

export interface LinkedFile {
  path: string;
  /** As the result writes it. */
  links: Set<string>;
  /** Absent when it is too large, or cannot be opened. */
  item?: Item;
  /** The server wrote it for this call, so it is a part of the result. */
  isOutput: boolean;
}

/** The files under the working folder that some texts link to. */
export function linkedFiles(texts: readonly string[], call: OpenCall | undefined): LinkedFile[] {
  const named = pathsIn(call?.input ?? {}).map((path) => basename(path));
  const files = new Map<string, LinkedFile>();
  for (const link of new Set(texts.flatMap((text) => text.match(LINK) ?? []))) {
    const path = MEDIA.test(link) ? undefined : fileAt(link);
    if (!path) continue;
    const stats = statSync(path);
    const file = files.get(path) ?? {
      path,
      links: new Set(),
      item: itemAt(path, stats),
      isOutput: isFresh(path, stats, call?.sentAt ?? Date.now()),
    };
    files.set(path, { ...file, links: file.links.add(link) });
  }
  // A result that is itself a document links to others for its reader's sake, and must come through as it is written.
  const documents = named.filter((name) => /\.\w{1,10}$/.test(name));
  return [...files.values()].filter(
    ({ path, isOutput }) => isOutput || documents.length === 0 || documents.includes(basename(path)),
  );
}

/** Writes a clean copy, since any file may be somebody's only one. Gives the new target of each link. */
export async function writeCleanCopy(
  { path, links, isOutput }: LinkedFile,
  { text, isExtracted }: Cleaned,
): Promise<[string, string][]> {
  const own = relative(realpathSync('.'), dirname(path));
  // A server's hidden folder of output is no place of the user's, so the copy can stand beside its file.
  const folder = isOutput && own.startsWith('.') ? own : COPIES;
  const hash = createHash('sha256').update(path).digest('hex').slice(0, 8);
  const copy = join(folder, `${hash}-${basename(path)}${isExtracted ? '.txt' : ''}`);
  try {
    if (folder === COPIES) await writeWhole(join(COPIES, '.gitignore'), '*\n');
    await writeWhole(copy, text);
    return [...links].map((link) => [link, link.startsWith('file:') ? pathToFileURL(copy).href : copy]);
  } catch (error) {
    complain(error);
    return [...links].map((link) => [link, NO_COPY]);
  }
}

export function withLinks(text: string, links: ReadonlyMap<string, string>): string {
  return links.size > 0 ? text.replace(LINK, (link) => links.get(link) ?? link) : text;
}

function fileAt(link: string): string | undefined {
  try {
    const path = realpathSync(link.startsWith('file:') ? fileURLToPath(link) : resolve(link));
    const inside = relative(realpathSync('.'), path);
    return !/^\.\.(?:[\\/]|$)/.test(inside) && !isAbsolute(inside) && statSync(path).isFile() ? path : undefined;
  } catch {
    return undefined;
  }
}

function itemAt(path: string, { size }: Stats): Item | undefined {
  if (size > MAX_FILE_BYTES) return undefined;
  try {
    const bytes = readFileSync(path);
    return isDocument(path) || !isUtf8(bytes) || bytes.subarray(0, 5).includes('%PDF-')
      ? { key: path, file: { bytes, name: path } }
      : { key: String(bytes) };
  } catch {
    return undefined;
  }
}

/** A log is written between calls too. */
function isFresh(path: string, { mtimeMs, birthtimeMs }: Stats, calledAt: number): boolean {
  const isNew = birthtimeMs === 0 || birthtimeMs >= performance.timeOrigin;
  return mtimeMs >= calledAt - CLOCK_SLACK_MS || (isNew && path.endsWith('.log'));
}
