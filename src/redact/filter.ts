import type { Credentials } from '../core/credentials.js';
import type { Probe } from '../core/probe.js';
import { type Confidential, createRedactor, type RedactOptions } from './confidential.js';
import { createSealer, type PrivateValue } from './seal.js';
import { maskTexts } from './walk.js';

export interface FilterSettings extends Confidential {
  /** The canaries and prompts that are not written in the repository. */
  private: { values: readonly PrivateValue[]; prompts: readonly string[] };
  credentials: Pick<Credentials, 'maskValue'>;
}

/** All text that is committed or shared passes here. `filterOf` in app/ makes the one of a project. */
export interface Filter {
  /** For what leaves the team: without any canary, record, system prompt, credential or internal host. */
  shared(text: string, options?: RedactOptions): string;
  /** For the team's repository: a text or a JSON value without credentials, and without what the repository lacks. */
  committed<Value>(value: Value, options?: RedactOptions): Value;
  /** The same for a probe that has to be sent again: what is private is sealed, and `unsealed` puts it back. */
  sealed(probe: Probe): Probe;
  /** Whether any canary is kept out of the repository. */
  hasPrivate: boolean;
}

export function createFilter({ private: own, credentials, ...confidential }: FilterSettings): Filter {
  const secrets = own.values.map(({ value }) => value);
  const hasPrivate = secrets.length + own.prompts.length > 0;
  const forOthers = onFirstUse(() => createRedactor(confidential));
  const forTeam = onFirstUse(() =>
    createRedactor({ secrets, prompts: own.prompts, hosts: [] }, ['secret', 'system prompt']),
  );
  const sealer = onFirstUse(() => createSealer(own.values));
  return {
    shared: (text, options) => credentials.maskValue(forOthers()(text, options)),
    committed: (value, options) =>
      credentials.maskValue(hasPrivate ? maskTexts(value, (text) => forTeam()(text, options)) : value),
    sealed: (probe) => sealer()(probe),
    hasPrivate,
  };
}

function onFirstUse<Made>(make: () => Made): () => Made {
  let made: Made | undefined;
  return () => (made ??= make());
}
