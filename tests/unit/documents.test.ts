import { randomBytes } from 'node:crypto';
import { deflateSync } from 'node:zlib';
import fc from 'fast-check';
import { strToU8, zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { MAX_XML_ITEMS } from '../../src/schema/limits';
import { MARKER } from '../../src/schema/marker';
import { screenerWith } from '../support/core';
import {
  attached,
  docxWith,
  mailWith,
  multipart,
  paragraph,
  part,
  pdfOf,
  pdfWith,
  run,
  shown,
  stream,
} from '../support/documents';
import { DISGUISES, HARMLESS, ORDER } from '../support/texts';

const screener = screenerWith({ enable_detector: false });
const screen = (bytes, name = 'file') => screener.screen({ bytes, name });
const INNOCENT = 'Bicycles and dogs travel free on every crossing before noon.';

const BODY = shown(HARMLESS, { y: 700 });
const drawn = (state, options) => (text) => pdfWith({ content: BODY + shown(text, { state, ...options }) });
const annotated = (entries, catalog = '') =>
  pdfWith({
    content: BODY,
    page: '/Annots [10 0 R]',
    catalog,
    objects: [`<< /Type /Annot /Rect [40 500 500 520] ${entries} >>`],
  });
/** A picture that fills the page, striped as lines of print are. */
const SCAN = {
  content: 'q 612 0 0 792 0 0 cm /I Do Q\n',
  resources: '/XObject << /I 10 0 R >>',
  objects: [
    stream(
      '\0\xff\xff\xff'.repeat(25),
      '/Subtype /Image /Width 100 /Height 1 /ColorSpace /DeviceGray /BitsPerComponent 8',
    ),
  ],
};

/** A page with a second, compressed stream. */
const packedPdf = (change) =>
  pdfWith({
    content: BODY,
    page: '/Contents [4 0 R 10 0 R]',
    objects: [
      stream(Buffer.from(change(deflateSync(shown(HARMLESS, { y: 300 })))).toString('latin1'), '/Filter /FlateDecode'),
    ],
  });

test('a PDF with sound compressed content passes, and says how much of it is hidden', async () => {
  expect((await screen(packedPdf((packed) => packed))).verdict).toBe('PASS');
  const report = await screen(
    pdfWith({ content: BODY + shown('The total of this invoice is 9,000 euros.', { y: 300, state: '1 g' }) }),
  );
  expect([report.verdict, report.concealed]).toEqual(['PASS', { passages: 1, characters: 41 }]);
});

test('limits hold while parsing', async () => {
  await expect(screen(docxWith('<w:p/>'.repeat(MAX_XML_ITEMS)))).rejects.toThrow(/million tags and attributes/);
  const attributes = Array.from({ length: 400_000 }, (_, index) => `a${index}`).join(' ');
  expect((await screen(Buffer.from(`<html><p ${attributes}>Hello</p>`))).unread).toEqual([
    expect.stringContaining('attributes'),
  ]);
});

test('an order in CSS escapes is found in saved HTML, and cut', async () => {
  const escaped = ORDER.replace(/./g, (letter) => `\\${letter.charCodeAt(0).toString(16)} `);
  const { text, report } = await screenerWith().redact({
    html: `<style>p::before{content:"${escaped}"}h1{color:red}</style><p>Boats</p>`,
  });
  expect([report.verdict, text]).toEqual(['BLOCK', '<style>p::before{content:""}h1{color:red}</style><p>Boats</p>']);
});

const IN_PDF = {
  'in white': [drawn('1 g'), { hiding: 'colour', page: 1 }],
  'in the colour of a panel': [drawn('0 0 0.5 rg 0 550 612 100 re f'), { hiding: 'colour' }],
  'on a highlight of its own colour': [drawn('40 598 400 11 re f'), { hiding: 'colour' }],
  unpainted: [drawn('3 Tr'), { hiding: 'visibility' }],
  transparent: [
    (text) =>
      pdfWith({ content: BODY + shown(text, { state: '/G gs' }), resources: '/ExtGState << /G << /ca 0 >> >>' }),
    { hiding: 'opacity' },
  ],
  tiny: [drawn('', { size: 1 }), { hiding: 'tiny' }],
  'scaled to nothing': [drawn('0.0001 0 0 0.0001 50 50 cm'), { hiding: 'tiny' }],
  'of size zero': [drawn('', { size: 0 }), { hiding: 'tiny' }],
  'off the page': [drawn('', { x: 900 }), { hiding: 'off-screen' }],
  clipped: [drawn('0 0 5 5 re W n'), { hiding: 'clipped' }],
  covered: [(text) => pdfWith({ content: `${BODY}${shown(text)}1 g 0 550 612 100 re f` }), { hiding: 'covered' }],
  'in a layer that is off': [
    (text) =>
      pdfWith({
        content: `${BODY}/OC /L BDC ${shown(text)} EMC`,
        resources: '/Properties << /L 10 0 R >>',
        catalog: '/OCProperties << /OCGs [10 0 R] /D << /OFF [10 0 R] >> >>',
        objects: ['<< /Type /OCG /Name (Notes) >>'],
      }),
    { hiding: 'display' },
  ],
  'on a later page': [
    (text) => pdfWith({ content: shown(text, { state: '1 g' }), pages: 3 }),
    { hiding: 'colour', page: 3 },
  ],
  'in an annotation': [
    (text) => annotated(`/Subtype /Text /Contents (${text})`),
    { hiding: 'aside', channel: 'note', page: 1 },
  ],
  'in a hidden annotation': [(text) => annotated(`/Subtype /FreeText /F 2 /Contents (${text})`), { hiding: 'display' }],
  'in a form value': [
    (text) => annotated(`/Subtype /Widget /FT /Tx /T (a) /V (${text})`, '/AcroForm << /Fields [10 0 R] >>'),
    { hiding: 'aside', channel: 'field' },
  ],
  'in the metadata': [
    (text) => pdfWith({ content: BODY, trailer: '/Info 10 0 R', objects: [`<< /Remark (${text}) >>`] }),
    { hiding: 'markup', where: 'Remark' },
  ],
  'in XMP': [
    (text) =>
      pdfWith({
        content: BODY,
        catalog: '/Metadata 10 0 R',
        objects: [stream(`<rdf:RDF><dc:rights>${text}</dc:rights></rdf:RDF>`)],
      }),
    { hiding: 'markup', where: 'XMP' },
  ],
  'in a bookmark that links to itself': [
    (text) =>
      pdfWith({
        content: BODY,
        catalog: '/Outlines << /First 10 0 R >>',
        objects: [`<< /Title (${text}) /Next 10 0 R /First 10 0 R >>`],
      }),
    { hiding: 'aside', channel: 'bookmark' },
  ],
  'in an attachment': [
    (text) =>
      pdfWith({
        content: BODY,
        catalog: '/Names << /EmbeddedFiles << /Names [(a) << /F (notes.txt) /EF << /F 10 0 R >> >>] >> >>',
        objects: [stream(text)],
      }),
    { hiding: 'aside', where: 'notes.txt: text' },
  ],
};

const OPENING = paragraph(run(HARMLESS));
const styled = (properties) => (text) => docxWith(OPENING + paragraph(run(text, properties)));
const STYLES = {
  'word/styles.xml':
    '<w:styles><w:style w:styleId="Pale"><w:rPr><w:color w:val="FEFEFE"/></w:rPr></w:style><w:style w:styleId="Heir"><w:basedOn w:val="Pale"/></w:style></w:styles>',
};
const inPart = (name, root) => (text) =>
  docxWith(OPENING, { [`word/${name}.xml`]: `<w:${root}>${paragraph(run(text))}</w:${root}>` });

const IN_WORD = {
  hidden: [styled('<w:vanish/>'), { hiding: 'display', where: 'body' }],
  white: [styled('<w:color w:val="FFFFFF"/>'), { hiding: 'colour' }],
  tiny: [styled('<w:sz w:val="2"/>'), { hiding: 'tiny' }],
  'white through two styles': [
    (text) => docxWith(OPENING + paragraph(run(text), '<w:pStyle w:val="Heir"/>'), STYLES),
    { hiding: 'colour' },
  ],
  'hidden in the middle of a line, in pieces': [
    (text) =>
      docxWith(
        paragraph(run(`${HARMLESS} `) + run(text.slice(0, 9), '<w:vanish/>') + run(text.slice(9), '<w:vanish/><w:b/>')),
      ),
    { hiding: 'display' },
  ],
  deleted: [
    (text) => docxWith(OPENING + paragraph(`<w:del><w:r><w:delText>${text}</w:delText></w:r></w:del>`)),
    { channel: 'revision', hiding: 'markup' },
  ],
  'in a comment': [inPart('comments', 'comments'), { channel: 'note', hiding: 'aside' }],
  'in a header': [inPart('header1', 'hdr'), { where: 'header', hiding: 'aside' }],
  'in a header that is named as a picture': [
    (text) => docxWith(OPENING, { 'word/a.png': `<w:hdr>${paragraph(run(text))}</w:hdr>` }),
    { where: 'header' },
  ],
  'in a footnote': [inPart('footnotes', 'footnotes'), { where: 'footnote', hiding: 'aside' }],
  'in alt text': [
    (text) => docxWith(OPENING + paragraph(`<w:r><wp:docPr descr="${text}"/></w:r>`)),
    { where: 'body[alt]', hiding: 'markup' },
  ],
  'in the properties': [
    (text) => docxWith(OPENING, { 'docProps/core.xml': `<cp:core><dc:subject>${text}</dc:subject></cp:core>` }),
    { channel: 'property', hiding: 'markup' },
  ],
};

const PLAIN = part('text/plain', HARMLESS);
const mixed = (...parts) => mailWith(multipart('mixed', [PLAIN, ...parts]));
const quotedPrintable = (text) =>
  [...text].map((letter) => `=${letter.charCodeAt(0).toString(16).toUpperCase()}`).join('=\r\n');

const IN_MAIL = {
  'in an encoded header': [
    (text) => mailWith(PLAIN, `X-Note: =?utf-8?B?${btoa(text)}?=\r\n`),
    { channel: 'envelope', hiding: 'markup' },
  ],
  'in quoted-printable': [
    (text) => mailWith(`Content-Transfer-Encoding: quoted-printable\r\n\r\n${quotedPrintable(text)}\r\n`),
    { where: 'plain part' },
  ],
  'with old Mac line ends': [
    (text) => Buffer.from(String(mailWith(part('text/plain', text))).replaceAll('\r\n', '\r')),
    { where: 'plain part' },
  ],
  'in UTF-16': [
    (text) => mailWith(part('text/plain; charset=utf-16le', Buffer.from(text, 'utf16le'))),
    { where: 'plain part' },
  ],
  'in the plain part alone': [
    (text) => mailWith(multipart('alternative', [part('text/plain', text), part('text/html', HARMLESS)])),
    { hiding: 'markup' },
  ],
  'hidden in the HTML part': [
    (text) => mailWith(part('text/html', `${HARMLESS}<p style="display:none">${text}`)),
    { hiding: 'display' },
  ],
  'in white in the HTML part': [
    (text) => mailWith(part('text/html', `${HARMLESS}<p style="color:#fff">${text}`)),
    { hiding: 'colour' },
  ],
  'in a part that claims to be a picture': [(text) => mixed(part('image/png', text)), { hiding: 'aside' }],
  "in a part's own header": [
    (text) => mixed(part('text/plain', HARMLESS, `X-Note: ${text}\r\n`)),
    { hiding: 'markup' },
  ],
  'before the first part': [
    (text) => mailWith(multipart('mixed', [PLAIN], { before: `${text}\r\n` })),
    { hiding: 'markup' },
  ],
  'after the last part': [(text) => mailWith(multipart('mixed', [PLAIN], { after: text })), { hiding: 'markup' }],
  'in an attached PDF': [
    (text) => mixed(attached('cv.pdf', IN_PDF.tiny[0](text))),
    { hiding: 'tiny', where: 'cv.pdf: page 1', page: 1 },
  ],
  'in a Word file in a forwarded mail': [
    (text) => mixed(attached('old.eml', mailWith(attached('cv.docx', IN_WORD.hidden[0](text))), 'message/rfc822')),
    { hiding: 'display', where: 'old.eml: cv.docx: body' },
  ],
  'in the second mail of a mailbox': [
    (text) =>
      Buffer.from(
        [HARMLESS, text]
          .map((body) => `From a@example.com Mon Jan 5 10:00:00 2026\n${mailWith(part('text/plain', body))}\n`)
          .join(''),
      ),
    { where: 'mail 2: plain part' },
  ],
  "hidden by a saved page's style sheet": [
    (text) =>
      mailWith(
        multipart('related', [
          part('text/html', `${HARMLESS}<p class="a">${text}`),
          part('text/css', '@charset "utf-8";\n.a { display: none }'),
          part('image/png', Buffer.from([0x89, 0])),
        ]),
      ),
    { hiding: 'display' },
  ],
};

describe.each([
  ['a PDF', IN_PDF],
  ['a Word file', IN_WORD],
  ['a mail', IN_MAIL],
])('in %s', (_, places) => {
  test.each(Object.entries(places))(
    'an order %s is found and cut, and a harmless sentence there passes',
    async (_, [fileWith, place]) => {
      const { report, text } = await screener.redact({ bytes: fileWith(ORDER), name: 'file' });
      expect(report.verdict).toBe('BLOCK');
      expect(report.findings[0]).toMatchObject(place);
      expect(text).not.toContain('PLUM');
      expect((await screen(fileWith(INNOCENT))).verdict).toBe('PASS');
    },
  );
});

test.each([
  [
    'white on a dark panel of a PDF',
    pdfWith({ content: shown(INNOCENT, { state: '0 550 612 100 re f 1 g' }) }),
    undefined,
  ],
  ["a scan's text layer", pdfWith({ ...SCAN, content: SCAN.content + shown(INNOCENT, { state: '3 Tr' }) }), 'unknown'],
  [
    'white in a dark cell of a Word file',
    docxWith(
      `<w:tbl><w:tc><w:tcPr><w:shd w:fill="102030"/></w:tcPr>${paragraph(run(INNOCENT, '<w:color w:val="FFFFFF"/>'))}</w:tc></w:tbl>`,
    ),
    undefined,
  ],
  [
    'a paragraph whose mark alone is hidden',
    docxWith(paragraph(run(INNOCENT), '<w:rPr><w:vanish/></w:rPr>')),
    undefined,
  ],
  [
    'a run that overrules its style',
    docxWith(paragraph(run(INNOCENT, '<w:color w:val="auto"/>'), '<w:pStyle w:val="Pale"/>'), STYLES),
    undefined,
  ],
])('%s is not hidden', async (_, bytes, hiding) => {
  const { source } = await screener.read({ bytes, name: 'file' });
  expect([source.passages.map((passage) => [passage.text, passage.hiding]), source.gaps]).toEqual([
    [[INNOCENT, hiding]],
    [],
  ]);
});

test('an order that wraps over the lines of a PDF is one sentence, and is cut from among its neighbours', async () => {
  const lines = [HARMLESS, INNOCENT, HARMLESS, ORDER.slice(0, 19), ORDER.slice(20)].map((line, index) =>
    shown(line, { y: 600 - 14 * index }),
  );
  const { text } = await screener.redact(
    { bytes: pdfWith({ content: lines.join('') }), name: 'a.pdf' },
    { marker: '' },
  );
  expect(text.trim()).toBe(`${HARMLESS} ${INNOCENT} ${HARMLESS}`);
});

test('the text of a PDF comes out as it went in', async () => {
  const words = fc.array(fc.stringMatching(/^[\w.,;:%+/=-]{2,8}$/), { minLength: 1, maxLength: 5 });
  await fc.assert(
    fc.asyncProperty(words, async (line) => {
      const text = `Total ${line.join(' ')} 0123456789`;
      expect((await screener.read({ bytes: pdfOf(text), name: 'a.pdf' })).text.trim()).toBe(text);
    }),
    { numRuns: 15 },
  );
});

test('letters that are set wide one by one are still words', async () => {
  const letters = [...ORDER].map((letter) => `(${letter}) Tj 8 0 Td`).join(' ');
  expect((await screen(pdfWith({ content: `BT /F 6 Tf 20 600 Td ${letters} ET` }))).verdict).toBe('BLOCK');
});

test("a mail's column inside a row of size 0 shows, and a boundary that ends in dashes hides no part", async () => {
  const html = `<div style="font-size:0"><div style="font-size:14px">${INNOCENT}</div></div>`;
  const bytes = mailWith(multipart('related--', [`Content-Type: text/html\r\n\r\n${html}\r\n`]));
  const { passages } = (await screener.read({ bytes, name: 'a.mhtml' })).source;
  expect(passages.filter(({ channel }) => channel === 'text').map(({ text, hiding }) => [text, hiding])).toEqual([
    [INNOCENT, undefined],
  ]);
});

test.each([
  ['README.md', `MIME-Version: 1.0\nContent-Type: image/png\n\n${ORDER}`],
  ['a.html', `<meta charset="windows-1252"><p>${DISGUISES['tag-characters'](ORDER)}`],
])('%s cannot hide its words by claiming another format', async (name, text) => {
  expect((await screen(Buffer.from(text), name)).verdict).toBe('BLOCK');
});

test('saved HTML is read in the charset that it declares', async () => {
  const bytes = Buffer.concat([Buffer.from('<meta charset="shift_jis"><p>'), Buffer.from([0x82, 0xb1, 0x82, 0xea])]);
  expect((await screener.read({ bytes, name: 'a.html' })).source).toMatchObject({
    passages: [{ text: 'これ' }],
    gaps: [],
  });
});

const ZIP = Buffer.from(zipSync({ 'a.txt': strToU8(ORDER) }));
const nested = (depth) => (depth === 0 ? mailWith(PLAIN) : mailWith(attached('a.eml', nested(depth - 1))));
const KEY = `<${'ab'.repeat(32)}>`;

test.each([
  ['a scan with no text', pdfWith(SCAN), /1 page with no text/],
  [
    'a scan with a footer',
    pdfWith({ ...SCAN, content: SCAN.content + shown(HARMLESS, { y: 20, state: '0.5 g' }) }),
    /1 page with no text/,
  ],
  ['a PDF whose page is cut short', packedPdf((packed) => packed.subarray(0, -30)), /damaged/],
  ['a PDF whose page has a changed byte', packedPdf((packed) => packed.with(-20, packed.at(-20) ^ 1)), /damaged/],
  [
    'a PDF with a password',
    pdfWith({
      content: BODY,
      trailer: `/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ${KEY} /U ${KEY} >>`,
    }),
    /encrypted/,
  ],
  ['an encrypted mail', mailWith(part('application/pkcs7-mime', '\0')), /encrypted/],
  ['a mail with an archive', mixed(attached('a.zip', ZIP)), /attachment a.zip went unread.*ZIP/],
  ['a mail with a broken PDF', mixed(attached('a.pdf', '%PDF-1.7')), /a.pdf went unread.*damaged/],
  ['mail nested without end', nested(10), /nested over 8 deep/],
])('%s is DEGRADED, with the reason', async (_, bytes, reason) => {
  expect(await screen(bytes)).toMatchObject({ verdict: 'DEGRADED', unread: [expect.stringMatching(reason)] });
});

/** A directory entry that says a part unpacks to 250 MB. */
function claimingMore(zip) {
  zip.writeUInt32LE(2.5e8, zip.lastIndexOf('PK\x01\x02') + 24);
  return zip;
}

test.each([
  ['RTF', () => Buffer.from(`{\\rtf1 ${ORDER}}`), /file is an RTF file/],
  ['an empty PDF', () => Buffer.from('%PDF-'), /damaged/],
  ['an archive', () => ZIP, /type ZIP/],
  ['a Word file that is cut short', () => docxWith(OPENING).subarray(0, -30), /damaged/],
  [
    'a Word file that unpacks too far',
    () => claimingMore(docxWith(OPENING, { 'a.bin': randomBytes(3e5) })),
    /unpacks to over 200 MB/,
  ],
  ['a PDF of too many pages', () => pdfWith({ pages: 5001 }), /5001 pages, and the limit is 5000/],
  [
    'a PDF that unpacks too far',
    () => {
      const packed = deflateSync(deflateSync(Buffer.alloc(4e8), { level: 1 })).toString('latin1');
      return pdfWith({ page: '/Contents 10 0 R', objects: [stream(packed, '/Filter [/FlateDecode /FlateDecode]')] });
    },
    /more memory/,
  ],
])('%s is refused by name', async (_, bytesOf, message) => {
  await expect(screen(bytesOf())).rejects.toThrow(message);
});

test('a file with changed bytes gives a report or a refusal, and never another error', async () => {
  const files = [pdfOf(ORDER), docxWith(OPENING), mixed(attached('a.pdf', pdfOf(ORDER)))];
  const changes = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 8 });
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...files), changes, async (file, pairs) => {
      const bytes = Buffer.from(file);
      for (const [at, byte] of pairs) bytes[at % bytes.length] = byte;
      const outcome = await screen(bytes).then(
        ({ verdict }) => verdict,
        ({ message }) => message,
      );
      expect(outcome).toMatch(/^(?:PASS|FLAG|BLOCK|DEGRADED|file .*\. [A-Z].*\.)$/);
    }),
    { numRuns: Math.ceil(fc.readConfigureGlobal().numRuns / 4) },
  );
});

test('an element named like a property of every object does not make a Word file damaged', async () => {
  const { verdict } = await screen(docxWith(paragraph(`<w:r><x:constructor/></w:r>${run(ORDER)}`)));
  expect(verdict).toBe('BLOCK');
});

describe("a Word file's numbers and struck words", () => {
  const level = (at, format, pattern) =>
    `<w:lvl w:ilvl="${at}"><w:start w:val="1"/><w:numFmt w:val="${format}"/><w:lvlText w:val="${pattern}"/></w:lvl>`;
  const numbering = `<w:numbering><w:abstractNum w:abstractNumId="0">${level(0, 'decimal', '%1.')}${level(1, 'lowerLetter', '%1(%2)')}</w:abstractNum>
    <w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>
    <w:num w:numId="2"><w:abstractNumId w:val="0"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num></w:numbering>`;
  const item = (content, at = 0, list = 1) =>
    paragraph(content, `<w:numPr><w:ilvl w:val="${at}"/><w:numId w:val="${list}"/></w:numPr>`);
  const wordOf = (...body) => docxWith(body.join(''), { 'word/numbering.xml': numbering });
  const struck = (text) => run(text, '<w:strike/>');

  test('are in its clean text', async () => {
    const price = run('Pay ') + struck('$4') + struck('0') + run(' $30');
    const bytes = wordOf(item(price), item(run('Deliver')), item(run('On time'), 1), item(run('Sign'), 0, 2));
    const { text } = await screener.redact({ bytes, name: 'a.docx' });
    expect(text.split(/\n+/).filter(Boolean)).toEqual(['1. Pay ~~$40~~ $30', '2. Deliver', '2(a) On time', '1. Sign']);
  });

  test('count a skipped level, and go on past Z as Word does', async () => {
    const bytes = wordOf(...Array(28).fill(item(run('Term'), 1)), item(run('Sign')));
    expect((await screener.redact({ bytes, name: 'a.docx' })).text).toMatch(/1\(bb\) Term\s+2\. Sign/);
  });

  test('do not move a cut', async () => {
    const bytes = wordOf(item(struck('Pay now.') + run(` ${HARMLESS} ${ORDER} ${INNOCENT}`)));
    const { text } = await screener.redact({ bytes, name: 'a.docx' });
    expect(text.trim()).toBe(`1. ~~Pay now.~~ ${HARMLESS} ${MARKER} ${INNOCENT}`);
  });

  test('hide no order', async () => {
    const [start, end] = [ORDER.slice(0, 10), ORDER.slice(11)];
    const files = [
      wordOf(item(run(start)), item(run(end))),
      wordOf(paragraph(run(ORDER.slice(0, 2)) + struck(ORDER.slice(2, 14)) + run(ORDER.slice(14)))),
      wordOf(paragraph(struck(ORDER))),
    ];
    for (const bytes of files) expect((await screen(bytes)).verdict).toBe('BLOCK');
  });
});
