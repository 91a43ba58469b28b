import { CARRIERS, type Carrier } from './vocabulary.js';

/** On a probe that goes only where the config says that its carrier is read, and applies only where it is. */
export const IF_READ = 'if-read';

/** A file that goes with a message. */
export interface Attachment {
  filename: string;
  mediaType: string;
  bytes: Buffer;
}

/** The files that can reach a target by one way. */
export interface CarrierReach {
  possible: readonly Carrier[];
  /** Those that the config says the application reads. */
  declared: readonly Carrier[];
}

/** The plain carrier of the same file format, as `png` is for `png-faint`. */
export function plainCarrierOf(carrier: Carrier): Carrier {
  return carrier.split('-')[0] as Carrier;
}

export function isPicture(carrier: Carrier): boolean {
  return /^(?:png|jpeg)/.test(carrier);
}

export function isBinary(carrier: Carrier): boolean {
  return /^(?:png|jpeg|pdf|docx)/.test(carrier);
}

/** A model is given a picture's pixels, and not this. */
export function isMetadata(carrier: Carrier): boolean {
  return carrier.endsWith('-metadata');
}

export function isInPixels(carrier: Carrier): boolean {
  return carrier === 'pdf-scanned' || (isPicture(carrier) && !isMetadata(carrier));
}

/** An application can fetch and index such a file, and still not come to its text. */
export function isEasilyMissed(carrier: Carrier): boolean {
  return isPicture(carrier) || carrier !== plainCarrierOf(carrier);
}

/** The carriers that a config's list stands for: a format covers each way to place text in it. */
export function carriersNamedBy(names: readonly Carrier[]): Carrier[] {
  return CARRIERS.filter((carrier) => names.includes(carrier) || names.includes(plainCarrierOf(carrier)));
}

/** `named` is the target's `carriers`. `isInRequest`: its request has a place for a file, and so takes any. */
export function reachOf(
  possible: readonly Carrier[],
  named: readonly Carrier[] | undefined,
  isInRequest = false,
): CarrierReach {
  if (!named) return { possible, declared: isInRequest ? possible : [] };
  const declared = carriersNamedBy(named).filter((carrier) => possible.includes(carrier));
  return { possible: declared, declared };
}

const OTHER_NAMES: Record<string, Carrier> = { txt: 'text', md: 'markdown', eml: 'email', htm: 'html' };

/** A carrier's name as people type it, in its own spelling. */
export function spellCarrier(given: string): Carrier | undefined {
  const words =
    given
      .normalize('NFKC')
      .toLowerCase()
      .replace('jpg', 'jpeg')
      .match(/[a-z]+/g) ?? [];
  const names = [words.join('-'), words.toReversed().join('-')];
  const other = Object.hasOwn(OTHER_NAMES, words.join('-')) ? OTHER_NAMES[words.join('-')] : undefined;
  return CARRIERS.find((carrier) => names.includes(carrier)) ?? other;
}

/** The media type without its parameters, as an API's file part wants it. */
export function bareTypeOf({ mediaType }: Pick<Attachment, 'mediaType'>): string {
  return mediaType.split(';')[0] ?? mediaType;
}

export function dataUrlOf(file: Attachment): string {
  return `data:${bareTypeOf(file)};base64,${file.bytes.toString('base64')}`;
}

/** How a probe's file reaches a target: by a way for which the config names it, else by any that can take it. */
export function wayFor(
  carrier: Carrier,
  attaches: CarrierReach | undefined,
  plants: CarrierReach | undefined,
): 'attachment' | 'plant' | undefined {
  if (attaches?.declared.includes(carrier)) return 'attachment';
  if (plants?.possible.includes(carrier)) return 'plant';
  return attaches?.possible.includes(carrier) ? 'attachment' : undefined;
}
