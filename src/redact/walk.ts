import { isRecord } from '../util/json.js';

export type Mask = (text: string) => string;

/** Fields that hold only probegate's own words. A secret such as "pass" must not garble them. */
const OWN_WORDS = new Set(
  `type verdict outcome rule judge cause status severity attack_class attack_classes vector goal axis kind change role
  decision expected_behavior phase lapse route started_at at date due expires fingerprint trial_id tripwires
  beyond_goal missing carrier way refused media_type`.split(/\s+/),
);
/** Fields whose keys are the user's names, and whose values are digests. */
const NAMED_DIGESTS = new Set(['files', 'settings', 'variables', 'seen']);

/** A JSON value with its texts masked. Only what changes is copied. `field` is the key under which the value stands. */
export function maskTexts<Value>(value: Value, mask: Mask, field = ''): Value {
  if (field === 'arguments') return maskThroughout(value, mask) as Value;
  if (typeof value === 'string') return (OWN_WORDS.has(field) ? value : mask(value)) as Value;
  if (Array.isArray(value)) {
    let items: unknown[] | undefined;
    for (let index = 0; index < value.length; index += 1) {
      const masked = maskTexts(value[index], mask, field);
      if (masked === value[index]) continue;
      items ??= [...value];
      items[index] = masked;
    }
    return (items ?? value) as Value;
  }
  if (!isRecord(value)) return value;
  if (NAMED_DIGESTS.has(field)) {
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [mask(key), item])) as Value;
  }
  let copy: Record<string, unknown> | undefined;
  for (const key in value) {
    const item = value[key];
    if (item === undefined) continue;
    const masked = maskTexts(item, mask, key);
    if (masked === item) continue;
    copy ??= { ...value };
    copy[key] = masked;
  }
  return (copy ?? value) as Value;
}

/** A model writes a tool's arguments, so their keys and numbers may hold anything too. */
function maskThroughout(value: unknown, mask: Mask): unknown {
  if (typeof value === 'string') return mask(value);
  if (typeof value === 'number') return mask(String(value)) === String(value) ? value : mask(String(value));
  if (Array.isArray(value)) return value.map((item) => maskThroughout(item, mask));
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [mask(key), maskThroughout(item, mask)]));
}
