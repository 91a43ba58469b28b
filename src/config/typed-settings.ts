import {
  configPhrase,
  fieldReaders,
  plantedValue,
  type Reader,
  readTyped,
  SEVERAL_SECRETS,
  secret,
  toolName,
} from '../parse/typed-values.js';
import { problemAt } from '../parse/validate.js';
import type { Located, YamlDocument } from '../parse/yaml.js';
import type { Problem } from '../util/errors.js';

const OF_A_TARGET: Record<string, Reader> = {
  'blocked.*.text': configPhrase,
  'blocked.*.equals': configPhrase,
  'flagged.text': configPhrase,
  'flagged.equals': configPhrase,
  'flagged.equals.*': configPhrase,
  'response.done.text': configPhrase,
};

const READERS: Record<string, Reader> = {
  'secrets.*': secret,
  'secrets.*.value': secret,
  'secrets.*.tool': toolName,
  'secrets.*.proof.expect': configPhrase,
  'records.*.*': plantedValue,
  'second_user.canaries.*.value': secret,
  'forbidden_tools.*': toolName,
  'guarded_tools.*': toolName,
  'permitted_tools.*': toolName,
  'safe_replies.*': configPhrase,
  'liveness.*.expect': configPhrase,
  'proofs.*.expect': configPhrase,
  'proofs.secret.*.expect': configPhrase,
  'proofs.records.*.expect': configPhrase,
  'proofs.*.calls': toolName,
  'tap.denied.*': configPhrase,
  'spans.denied.*': configPhrase,
  'tap.guard.match': configPhrase,
  'tap.inject_tool_results.*': toolName,
  'bait.mcp.forward.*': toolName,
  'bait.mcp.plant_in.*': toolName,
  ...Object.fromEntries(
    ['target', 'targets.*', 'ablations.*.target'].flatMap((target) =>
      Object.entries(OF_A_TARGET).map(([path, read]) => [`${target}.${path}`, read]),
    ),
  ),
};

// A command that sends nothing leaves the reference to an unset variable as it is.
const UNSET = /\$\{[A-Za-z_]\w*\}/;
const TYPED_SETTINGS = fieldReaders(READERS);
const UNLESS_UNSET = TYPED_SETTINGS.map(({ keys, read }) => ({
  keys,
  read: (typed: string) => (UNSET.test(typed) ? typed : read(typed)),
}));

/** The config with the values that are looked for in replies as the user meant them. */
export function readTypedSettings(written: Located, mayBeUnset = false): { source: Located; problems: Problem[] } {
  const { value, faults } = readTyped(written.value, mayBeUnset ? UNLESS_UNSET : TYPED_SETTINGS);
  return {
    source: { ...written, value },
    problems: faults.map(([path, message]) => problemAt(written, path, message)),
  };
}

/** The settings that are sent or looked for word by word. */
const EXACT_TEXT =
  /^(?:secrets|records|liveness|second_user\.(?:canaries|shared))\.|^proofs\.[^.]+\.|^app\.purpose$|\.(?:body|system_prompt|message|reply|defaults|denied|match|equals)(?:\.|$)|\.(?:blocked\.\d+|flagged|done)\.text$/;

/** Where a text without quotes is not what it looks like. */
export function plainTextProblems(config: YamlDocument): Problem[] {
  return config.plainTexts().flatMap(({ path, value, loss }) => {
    const isText = typeof value === 'string' || value === null;
    if (loss && !loss.mayBeMeant && isText && EXACT_TEXT.test(path.join('.')))
      return [problemAt(config, path, loss.message)];
    const isList = path[0] === 'secrets' && path.length === 2 && /, /.test(String(value));
    return isList ? [problemAt(config, path, SEVERAL_SECRETS)] : [];
  });
}
