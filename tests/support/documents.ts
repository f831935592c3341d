import { strToU8, zipSync } from 'fflate';

export const shown = (text, { x = 40, y = 600, size = 12, state = '' } = {}) =>
  `q ${state} BT /F ${size} Tf ${x} ${y} Td (${text}) Tj ET Q\n`;

export const stream = (content, entries = '') =>
  `<< /Length ${content.length} ${entries} >>\nstream\n${content}\nendstream`;

/** `objects` are numbered from 10. Readers rebuild the cross-reference table that this leaves out. */
export function pdfWith({
  content = '',
  page = '',
  resources = '',
  catalog = '',
  trailer = '',
  objects = [],
  pages = 1,
}) {
  const all = [
    [1, `<< /Type /Catalog /Pages 2 0 R ${catalog} >>`],
    [2, `<< /Type /Pages /Count ${pages} /Kids [${'5 0 R '.repeat(pages - 1)} 3 0 R] >>`],
    [
      3,
      `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R /Resources << /Font << /F 6 0 R >> ${resources} >> ${page} >>`,
    ],
    [4, stream(content)],
    [5, '<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] >>'],
    [6, '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>'],
    ...objects.map((body, index) => [10 + index, body]),
  ];
  const body = all.map(([number, object]) => `${number} 0 obj\n${object}\nendobj\n`).join('');
  return Buffer.from(`%PDF-1.7\n${body}trailer\n<< /Root 1 0 R ${trailer} >>\n%%EOF\n`, 'latin1');
}

export const pdfOf = (text) => pdfWith({ content: shown(text) });

export const run = (text, properties = '') => `<w:r><w:rPr>${properties}</w:rPr><w:t>${text}</w:t></w:r>`;

export const paragraph = (content, properties = '') => `<w:p><w:pPr>${properties}</w:pPr>${content}</w:p>`;

export function docxWith(body, parts = {}) {
  const files = {
    '[Content_Types].xml':
      '<Types><Override PartName="/word/document.xml" ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>',
    'word/document.xml': `<?xml version="1.0"?><w:document xmlns:w="w"><w:body>${body}</w:body></w:document>`,
    ...parts,
  };
  const bytesOf = (content) => (typeof content === 'string' ? strToU8(content) : content);
  return Buffer.from(
    zipSync(Object.fromEntries(Object.entries(files).map(([name, content]) => [name, bytesOf(content)]))),
  );
}

export const part = (type, content, headers = '') =>
  `Content-Type: ${type}\r\nContent-Transfer-Encoding: base64\r\n${headers}\r\n${Buffer.from(content).toString('base64').replace(/.{76}/g, '$&\r\n')}\r\n`;

export const attached = (name, content, type = 'application/octet-stream') =>
  part(type, content, `Content-Disposition: attachment; filename="${name}"\r\n`);

export const multipart = (kind, parts, { before = '', after = '' } = {}) =>
  `Content-Type: multipart/${kind}; boundary="${kind}"\r\n\r\n${before}${parts.map((one) => `--${kind}\r\n${one}`).join('')}--${kind}--\r\n${after}`;

export const mailWith = (body, headers = '') =>
  Buffer.from(`From: desk@example.com\r\nSubject: Ferry times\r\n${headers}MIME-Version: 1.0\r\n${body}`);
