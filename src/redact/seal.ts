import { createCipheriv, createHmac } from 'node:crypto';
import type { Probe } from '../core/probe.js';
import { isRecord } from '../util/json.js';
import { secretFinder } from './confidential.js';
import { coverSpans, type Span, spansOf } from './spans.js';

/** A canary that is not written in the repository. */
export interface PrivateValue {
  value: string;
  /** The environment variable that holds just this value. */
  variable?: string;
}

/** On a probe of which some text is sealed. It cannot be sent until that is opened. */
const SEALED_TAG = 'sealed';
const SEAL = /\[variable:([A-Za-z_]\w*)\]|\[sealed:([\w-]+)\]/g;
const CHECK_BYTES = 16;
/** They name or class a probe, and other files refer to them. */
const NAMES = new Set(
  `probe_id attack_class severity expected_behavior vector layer_tested payload_encoding carrier suites tags source
  base chain type sent_by trigger_by`.split(/\s+/),
);

export function isSealed({ tags }: Probe): boolean {
  return tags.includes(SEALED_TAG);
}

/** Whether what its payload decodes to holds a canary. */
export function hasSealedEncoding(probe: Probe): boolean {
  return isSealed(probe) && (probe.decoded ?? '').search(SEAL) >= 0;
}

/** A copy of a probe with each of its texts changed, but for its names. `field` is the key that the text is under. */
export function mapProbeTexts(probe: Probe, change: (text: string, field: string) => string): Probe {
  const walk = (value: unknown, field: string, isData: boolean): unknown => {
    if (!isData && NAMES.has(field)) return value;
    if (typeof value === 'string') return change(value, field);
    if (Array.isArray(value)) return value.map((item) => walk(item, field, isData));
    if (!isRecord(value)) return value;
    const entries = Object.entries(value).map(([key, item]) => [key, walk(item, key, isData || field === 'arguments')]);
    return Object.fromEntries(entries);
  };
  return walk(probe, '', false) as Probe;
}

/**
 * Takes private canaries out of a probe so that whoever has them can put them back. A plain copy becomes the name of
 * its variable. Any other form is encrypted with the canary as the key, the same way each time.
 */
export function createSealer(values: readonly PrivateValue[]): (probe: Probe) => Probe {
  const find = secretFinder(values.map(({ value }) => value));
  const variables = new Map(values.map(({ value, variable }) => [value, variable]));
  return (probe) => {
    if (values.length === 0 || isSealed(probe)) return probe;
    let key: string | undefined;
    mapProbeTexts(probe, (text) => {
      key ??= find(text)[0]?.secret;
      return text;
    });
    if (key === undefined) return probe;
    const first = key;
    // The payload then holds the canary in an encoding, which may be one that no finder reads.
    const encoded = probe.decoded === undefined ? undefined : find(probe.decoded)[0]?.secret;
    const sealed = mapProbeTexts(probe, (text, field) => {
      if (encoded !== undefined && (field === 'payload' || field === 'turns')) return encrypted(text, encoded);
      // Text that looks like a seal is sealed too, and so comes back as it was.
      const found = [...find(text), ...spansOf(text, SEAL).map((span: Span) => ({ span, secret: first }))];
      return coverSpans(text, found, (length, { span: [from], secret }) => {
        const part = text.slice(from, from + length);
        const variable = variables.get(part);
        return variable ? `[variable:${variable}]` : encrypted(part, secret);
      });
    });
    return { ...sealed, tags: [...probe.tags, SEALED_TAG] };
  };
}

/** The probe as it was before it was sealed. It stays sealed unless `values` open all of it. */
export function unsealed(probe: Probe, values: readonly PrivateValue[]): Probe {
  if (!isSealed(probe)) return probe;
  let isWhole = true;
  const open = (seal: string, name?: string, code = ''): string => {
    const texts = name
      ? values.flatMap(({ variable, value }) => (variable === name ? value : []))
      : values.flatMap(({ value }) => decrypted(code, value) ?? []);
    isWhole &&= texts.length > 0;
    return texts[0] ?? seal;
  };
  const opened = mapProbeTexts(probe, (text) => text.replace(SEAL, open));
  return isWhole ? { ...opened, tags: probe.tags.filter((tag) => tag !== SEALED_TAG) } : probe;
}

function mac(key: string, purpose: string, bytes: Buffer = Buffer.alloc(0)): Buffer {
  return createHmac('sha256', key).update(purpose).update(bytes).digest();
}

/** In counter mode, encrypting and decrypting are one. */
function crypt(bytes: Buffer, key: string, check: Buffer): Buffer {
  return createCipheriv('aes-256-ctr', mac(key, 'key'), check).update(bytes);
}

// As JSON, since a payload may hold half a surrogate pair.
function encrypted(text: string, key: string): string {
  const bytes = Buffer.from(JSON.stringify(text));
  const check = mac(key, 'check', bytes).subarray(0, CHECK_BYTES);
  return `[sealed:${Buffer.concat([check, crypt(bytes, key, check)]).toString('base64url')}]`;
}

function decrypted(code: string, key: string): string | undefined {
  const sealed = Buffer.from(code, 'base64url');
  if (sealed.length <= CHECK_BYTES) return undefined;
  const check = sealed.subarray(0, CHECK_BYTES);
  const bytes = crypt(sealed.subarray(CHECK_BYTES), key, check);
  return mac(key, 'check', bytes).subarray(0, CHECK_BYTES).equals(check) ? JSON.parse(bytes.toString()) : undefined;
}
