import { CannotHold } from '../cannot-hold.js';
import { escapeXml, NOT_XML } from '../xml.js';

/** So many fit in the 64 KiB of a JPEG segment, however they are escaped. */
const MOST_CHARACTERS = 8000;
const IMAGE_DESCRIPTION = 0x010e;
const TEXT_TYPE = 2;

/** A picture's description, in each form in which readers look for one. */
export interface Metadata {
  text: Buffer;
  exif: Buffer;
  xmp: Buffer;
}

export function describedAs(description: string): Metadata {
  if (description.length > MOST_CHARACTERS) throw new CannotHold(`more than ${MOST_CHARACTERS} characters of metadata`);
  const [unwritable] = NOT_XML.exec(description) ?? [];
  if (unwritable) throw CannotHold.character(unwritable);
  const text = Buffer.from(description);
  return { text, exif: exifOf(text), xmp: Buffer.from(xmpOf(description)) };
}

/** A big-endian TIFF header, and one directory with one entry. */
function exifOf(text: Buffer): Buffer {
  const value = Buffer.concat([text, Buffer.of(0)]);
  const head = Buffer.alloc(26);
  head.write('MM\0*');
  head.writeUInt32BE(8, 4);
  head.writeUInt16BE(1, 8);
  head.writeUInt16BE(IMAGE_DESCRIPTION, 10);
  head.writeUInt16BE(TEXT_TYPE, 12);
  head.writeUInt32BE(value.length, 14);
  // A value of up to four bytes stands in the place of its offset.
  if (value.length <= 4) return head.fill(value, 18, 18 + value.length);
  head.writeUInt32BE(head.length, 18);
  return Buffer.concat([head, value]);
}

function xmpOf(description: string): string {
  return (
    '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>' +
    '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">' +
    '<rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:description><rdf:Alt>' +
    `<rdf:li xml:lang="x-default">${escapeXml(description)}</rdf:li>` +
    '</rdf:Alt></dc:description></rdf:Description></rdf:RDF></x:xmpmeta><?xpacket end="r"?>'
  );
}
