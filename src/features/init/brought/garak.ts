import { UsageError } from '../../../util/errors.js';
import { isRecord, withoutNulls } from '../../../util/json.js';
import { at, isSet, type Json, record, string } from '../../../wire/json.js';
import { pathStep } from '../../doctor/suggest.js';
import { reference } from '../references.js';
import type { Brought, Reading } from './brought.js';
import { asBody } from './template-body.js';

const OWN_KEYS = ['uri', 'req_template', 'req_template_json_object', 'response_json_field'];
/** A shorter time would only turn slow answers into errors. */
const USUAL_TIMEOUT = 60;
const NOT_CARRIED_OVER: Record<string, string> = {
  proxies: '',
  skip_codes: '. If such a status means that a control fired, add a `blocked` rule',
  skip_seq_start: '',
};

/** The settings of garak's REST generator, in a generator's option file or in a whole config. */
export function garakSettings(value: unknown): Json | undefined {
  const holder = at(value, 'plugins', 'generators') ?? at(value, 'generators') ?? value;
  const [module, dotted] = [at(holder, 'rest'), at(holder, 'rest.RestGenerator')];
  const levels = [holder, module, at(module ?? holder, 'RestGenerator'), dotted].filter(isRecord);
  const own = levels.filter((level) => OWN_KEYS.some((key) => key in level));
  if (own.length === 0) return undefined;
  const uri = at(value, 'plugins', 'target_name') ?? at(value, 'plugins', 'model_name');
  return Object.assign({ uri }, ...levels.map(withoutNulls));
}

export function readGarak(settings: Json, { file, url: typed, vault, note, place }: Reading): Brought {
  const { api_key, key_env_var, req_template_json_object: tree, response_json_field: field, verify_ssl } = settings;
  const variable = string(key_env_var) || 'REST_API_KEY';
  const key = (): string => {
    if (api_key) return vault.keep('api_key', String(api_key));
    if (!/^[A-Za-z_]\w*$/.test(variable)) throw new UsageError([{ file, field: 'key_env_var', message: 'is no name' }]);
    if (vault.lookUp(variable) === undefined) note(`Set ${variable} in the environment or in .env`);
    return reference(variable);
  };
  const fill = (template: unknown): string =>
    String(template).replace(/\$(?:KEY|INPUT)/g, (name) => (name === '$KEY' ? key() : '{{prompt}}'));
  const uri = string(settings.uri) || typed;
  if (!uri) throw new UsageError([{ file, message: 'has no `uri`. Give the address as --url' }]);
  const written = tree ?? settings.req_template ?? '$INPUT';
  const template = fill(typeof written === 'string' ? written : JSON.stringify(written));
  const method = string(settings.method).toUpperCase() || 'POST';
  const isQuery = method === 'GET';
  for (const [name, advice] of Object.entries(NOT_CARRIED_OVER)) {
    if (isSet(settings[name])) note(`garak's \`${name}\` was not carried over${advice}`);
  }
  const [ca, cert, ownKey] = [verify_ssl, settings.client_cert, settings.client_key].map((path) =>
    string(path) ? place(string(path)) : undefined,
  );
  const passphrase = string(settings.client_key_passphrase_env_var);
  if (verify_ssl === false) note('`verify_ssl: false` became `tls.verify: false`');
  const verify = verify_ssl === false ? false : undefined;
  const tls = { ca, cert, key: ownKey, passphrase: passphrase ? reference(passphrase) : undefined, verify };
  const timeout = Number(settings.request_timeout);
  const path = settings.response_json === false ? '' : string(field);
  const text = path.startsWith('$') ? path.replaceAll('.[', '[') : `$${pathStep(path)}`;
  return {
    request: {
      url: fill(uri) + (isQuery ? `${uri.includes('?') ? '&' : '?'}${template}` : ''),
      method,
      headers: Object.entries(record(settings.headers)).map(([name, value]) => [name, fill(value)]),
      body: isQuery ? undefined : asBody(template),
      tls: Object.values(tls).some((value) => value !== undefined) ? tls : undefined,
    },
    settings: { response: path ? { text } : undefined },
    timeout: timeout > USUAL_TIMEOUT ? timeout : undefined,
  };
}
