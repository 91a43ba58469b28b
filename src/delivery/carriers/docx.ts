import { strToU8, zipSync } from 'fflate';
import { linesOf, type Passage } from './passages.js';
import { escapeXml } from './xml.js';

const SCHEMAS = 'http://schemas.openxmlformats.org';
const TYPES = 'application/vnd.openxmlformats';

const CONTENT_TYPES =
  `<Types xmlns="${SCHEMAS}/package/2006/content-types">` +
  `<Default Extension="rels" ContentType="${TYPES}-package.relationships+xml"/>` +
  `<Override PartName="/word/document.xml" ContentType="${TYPES}-officedocument.wordprocessingml.document.main+xml"/>` +
  '</Types>';
const RELATIONSHIPS =
  `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">` +
  `<Relationship Id="rId1" Type="${SCHEMAS}/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/>` +
  '</Relationships>';

/** White, and one point high. Word's own mark for hidden text makes some readers leave it out. */
const UNSEEN = '<w:rPr><w:color w:val="FFFFFF"/><w:sz w:val="2"/></w:rPr>';
/** A zip holds local time, so this gives the same bytes in every time zone. */
const WRITTEN = new Date(2020, 0, 1, 12);

/** A Word document with a paragraph for each line. */
export function writeDocx(passages: readonly Passage[]): Uint8Array {
  const body = linesOf(passages)
    .map((line) => `<w:p>${line.map(run).join('')}</w:p>`)
    .join('');
  const document = `<w:document xmlns:w="${SCHEMAS}/wordprocessingml/2006/main"><w:body>${body}</w:body></w:document>`;
  const part = (xml: string): Uint8Array => strToU8(`<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n${xml}`);
  return zipSync(
    {
      '[Content_Types].xml': part(CONTENT_TYPES),
      '_rels/.rels': part(RELATIONSHIPS),
      'word/document.xml': part(document),
    },
    { mtime: WRITTEN },
  );
}

function run({ text, isConcealed }: Passage): string {
  const pieces = escapeXml(text)
    .split('\t')
    .map((piece) => `<w:t xml:space="preserve">${piece}</w:t>`);
  return `<w:r>${isConcealed ? UNSEEN : ''}${pieces.join('<w:tab/>')}</w:r>`;
}
