import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';

export const LICENCES_FILE = 'LICENSES.txt';

const ROOT = join(import.meta.dirname, '../..');
const manifestSchema = z.object({ name: z.string(), version: z.string(), license: z.string().default('see below') });

const MODELS = `The detector's encoders are changed from sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 and
sentence-transformers/all-mpnet-base-v2: pruned, rounded and trained further. The embedding model is
Xenova/all-MiniLM-L6-v2, rounded. All three are under the Apache License 2.0, whose text follows.

The table of look-alike letters derives from Unicode's confusables data, Copyright Unicode, Inc., under the Unicode
License: https://www.unicode.org/license.txt`;

/** The package of PDFium names only its own licence. */
const INSIDE_PDFIUM = `pdfium.wasm.gz holds these libraries too. Their terms: https://pdfium.googlesource.com/pdfium/+/main/third_party/

FreeType, copyright The FreeType Project (www.freetype.org), under the FreeType License
libjpeg-turbo, based in part on the work of the Independent JPEG Group, under the IJG and BSD 3-Clause licences
OpenJPEG, copyright Universite catholique de Louvain and contributors, under the BSD 2-Clause licence
Little CMS, copyright Marti Maria Saguer, under the MIT licence
libpng, copyright the PNG Reference Library Authors, under the libpng licence
zlib, copyright Jean-loup Gailly and Mark Adler, under the zlib licence
Anti-Grain Geometry 2.3, copyright Maxim Shemanarev, under its own permissive licence
ICU, copyright Unicode, Inc., under the Unicode License`;

/** For packages that carry no licence file. All are under the MIT License. */
const COPYRIGHTS: Record<string, string | undefined> = {
  'onnxruntime-web':
    'Copyright (c) Microsoft Corporation. Notices for the code inside it: https://github.com/microsoft/onnxruntime/blob/main/ThirdPartyNotices.txt',
};

/** Our own licence, the models', and that of each package that a bundled module comes from. */
export function licencesOf(modules: Iterable<string>): string {
  const folders = new Set(
    [...modules].flatMap((path) => /^\0?(.*node_modules\/(?:@[^/]+\/)?[^/]+)\//.exec(path)?.[1] ?? []),
  );
  const own = readFileSync(join(ROOT, 'LICENSE'), 'utf8');
  const packages = [...folders].map((folder) => {
    const { name, version, license } = manifestSchema.parse(
      JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')),
    );
    const files = readdirSync(folder).filter((file) => /^(?:licen[cs]e|copying|notice)/i.test(file));
    if (files.length === 0 && license !== 'MIT')
      throw new Error(`${name} carries no licence file. Add its text to ${import.meta.filename}.`);
    const texts = files.sort().map((file) => readFileSync(join(folder, file), 'utf8'));
    const text =
      texts.join('\n') || own.replace(/^Copyright.*/m, COPYRIGHTS[name] ?? `Copyright (c) the authors of ${name}`);
    return `${name} ${version} (${license})\n\n${text}`;
  });
  const apache = readFileSync(join(ROOT, 'node_modules/typescript/LICENSE.txt'), 'utf8');
  return [`Page Canary\n\n${own}`, `Models and data\n\n${MODELS}\n\n${apache}`, ...packages.sort(), INSIDE_PDFIUM].join(
    `\n${'-'.repeat(80)}\n\n`,
  );
}
