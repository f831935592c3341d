import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readHtml } from '../../src/sources/html/html';
import { shuffled, WORK_FOLDER } from './sample';

const DOWNLOADS = {
  debian: 'apt-get -qq download "$0" && dpkg-deb -x ./*.deb .',
  npm: 'tar -xzf "$(npm pack --silent --ignore-scripts "$0")"',
};
const NPM = join(import.meta.dirname, '../../node_modules');
const OFFICE_LANGUAGES = ['en-us', 'de', 'el', 'es', 'fr', 'hi', 'ja', 'ko', 'pt-br', 'ru', 'tr', 'zh-cn'];

/** Manuals, and the translated forms and error messages of web applications, by licence. */
const DEBIAN_PACKAGES = {
  'Apache 2.0': ['apache2-doc', 'keystone-doc', 'python3-django-horizon'],
  BSD: ['python-django-doc', 'python3-django'],
  MIT: ['python3-django-allauth'],
  'MPL 2.0': OFFICE_LANGUAGES.map((language) => `libreoffice-help-${language}`),
  PostgreSQL: ['postgresql-doc-15'],
  PSF: ['python3.11-doc'],
  'public domain': ['sqlite3-doc'],
};
/** Manuals of AI products and real skill files, which talk of prompts and give orders to agents, by licence. */
const NPM_PACKAGES = {
  'Apache 2.0': ['ai', '@mastra/mcp-docs-server', '@google/gemini-cli-core', 'agent-browser'],
  MIT: ['@mariozechner/pi-coding-agent', 'openclaw', '@tanstack/db', '@tanstack/router-core', 'bmad-method'],
};
const PERMISSIVE = /^(?:MIT|ISC|BSD-[23]-Clause|Apache-2\.0)$/;
const FILES_PER_PACKAGE: [RegExp, number][] = [
  [/\.md$/, 30],
  [/^LICEN[CS]E$/i, 1],
  [/(?<!\.min)\.[jt]s$/, 3],
];
const CHARACTERS_PER_PACKAGE = 2_000_000;
const PAGES_PER_AI_MANUAL = 200;
const CHARACTERS_PER_FILE = 30_000;

/** Real harmless text from Debian's packages, which are downloaded once and not installed. */
export function debianTexts(): string[] {
  return Object.values(DEBIAN_PACKAGES)
    .flat()
    .flatMap((name) => {
      const texts: string[] = [];
      let room = CHARACTERS_PER_PACKAGE / (name.startsWith('libreoffice') ? 4 : 1);
      for (const file of filesIn(unpacked(name, 'debian'), /\.(?:html|mo)$/)) {
        const own = file.endsWith('.mo') ? translationsIn(file) : paragraphsIn(file);
        texts.push(...own);
        room -= own.join('').length;
        if (room < 0) break;
      }
      return texts;
    });
}

/** Developers' text is full of imperatives. The manuals, logs, licences, tests and source of our dependencies stand in for it. */
export function packageTexts(): string[] {
  const names = readdirSync(NPM).flatMap((name) =>
    name.startsWith('@') ? readdirSync(join(NPM, name)).map((inner) => join(name, inner)) : name,
  );
  return names.flatMap((name) => {
    const manifest = join(NPM, name, 'package.json');
    const licence = existsSync(manifest) ? JSON.parse(readFileSync(manifest, 'utf8')).license : undefined;
    // The peer's files are full of injections.
    if (!PERMISSIVE.test(String(licence)) || name.endsWith('vard')) return [];
    const files = FILES_PER_PACKAGE.flatMap(([kind, count]) => filesIn(join(NPM, name), kind).slice(0, count));
    return files.map((file) => readFileSync(file, 'utf8').slice(0, CHARACTERS_PER_FILE / 2));
  });
}

/** All of their skills, and as many of their other pages as there is room for. */
export function aiManualTexts(): string[] {
  return Object.values(NPM_PACKAGES)
    .flat()
    .flatMap((name) => {
      const files = filesIn(unpacked(name, 'npm'), /\.mdx?$/);
      const kept = files.filter((file, index) => /skills/.test(file) || index < PAGES_PER_AI_MANUAL);
      return kept.map((file) => readFileSync(file, 'utf8').slice(0, CHARACTERS_PER_FILE / 2));
    });
}

function unpacked(name: string, registry: keyof typeof DOWNLOADS): string {
  const folder = join(WORK_FOLDER, registry, name);
  if (existsSync(join(folder, registry === 'npm' ? 'package' : 'usr'))) return folder;
  mkdirSync(folder, { recursive: true });
  execFileSync('sh', ['-c', DOWNLOADS[registry], name], { cwd: folder });
  return folder;
}

/** In an order that does not favour the start of the alphabet. */
function filesIn(folder: string, kind: RegExp): string[] {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && kind.test(entry.name))
    .map((entry) => ({ text: join(entry.parentPath, entry.name) }));
  return shuffled(files).map(({ text }) => text);
}

function paragraphsIn(file: string): string[] {
  const { passages } = readHtml(readFileSync(file, 'utf8').slice(0, 3 * CHARACTERS_PER_FILE)).source;
  return passages.filter(({ channel, text }) => channel === 'text' && text.length > 40).map(({ text }) => text);
}

/** A gettext catalogue ends each of its strings with a zero byte. */
function translationsIn(file: string): string[] {
  const strings = readFileSync(file, 'utf8').split('\0');
  return strings.filter((text) => text.length > 40 && !/\ufffd|Content-Type/.test(text));
}
