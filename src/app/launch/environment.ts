import type { Variables } from '../../config/environment.js';
import type { AppSettings } from '../../settings/app.js';
import { type Problem, UsageError } from '../../util/errors.js';

const PLACEHOLDER = /\{\{\s*(tap|spans)\s*\}\}/g;
const LOOPBACK = ['127.0.0.1', 'localhost', '::1'];

export type ListenerName = 'tap' | 'spans';
export type Origins = Partial<Record<ListenerName, string>>;

export function fillAddresses(text: string, origins: Origins): string {
  return text.replace(PLACEHOLDER, (whole, name: ListenerName) => origins[name] ?? whole);
}

/** Refuses a placeholder for something that will not listen. */
export function checkPlaceholders({ start, env = {} }: AppSettings, listening: readonly ListenerName[]): void {
  const texts = [['start', start], ...Object.entries(env).map(([name, value]) => [`env.${name}`, value])];
  const problems = texts.flatMap(([field, value]): Problem[] =>
    [...String(value).matchAll(PLACEHOLDER)]
      .filter(([, name]) => !listening.includes(name as ListenerName))
      .map(([whole]) => ({ field: String(field), message: `holds ${whole}, which is switched off` })),
  );
  if (problems.length > 0) throw new UsageError(problems);
}

/** The entries of `app.env` that name one of probegate's addresses or unset a variable, and the others. */
function split({ env = {} }: AppSettings): { last: Variables; plain: Variables } {
  const last: Record<string, string | undefined> = {};
  const plain: Record<string, string> = {};
  for (const [name, value] of Object.entries(env)) {
    if (value === null) last[name] = undefined;
    else (String(value).search(PLACEHOLDER) >= 0 ? last : plain)[name] = String(value);
  }
  return { last, plain };
}

/** What the application would get if probegate did not watch it, and the names in it that `app.env` sets. */
export function ownEnvironment(app: AppSettings): { environment: Variables; own: string[] } {
  const { last, plain } = split(app);
  const unset = Object.entries(last).filter(([, value]) => value === undefined);
  return { environment: { ...process.env, ...plain, ...Object.fromEntries(unset) }, own: Object.keys(plain) };
}

/** Its own environment, then what the listeners add, then the user's own pointers at them. */
export function environmentOf(app: AppSettings, added: Variables, origins: Origins): NodeJS.ProcessEnv {
  const { environment } = ownEnvironment(app);
  const pointers = Object.entries(split(app).last).map(([name, value]) => [
    name,
    value && fillAddresses(value, origins),
  ]);
  return {
    // Python holds back what it prints into a pipe, and loses it when it is stopped.
    PYTHONUNBUFFERED: '1',
    ...environment,
    ...pastProxies(environment),
    ...added,
    ...Object.fromEntries(pointers),
  };
}

/** A company's proxy cannot reach this machine's loopback. */
function pastProxies({ NO_PROXY = '', no_proxy = '' }: Variables): Variables {
  const listed = `${NO_PROXY},${no_proxy}`.split(/[\s,]+/).filter(Boolean);
  // An asterisk means every host only where it stands alone.
  const hosts = listed.includes('*') ? '*' : [...new Set([...listed, ...LOOPBACK])].join(',');
  return { NO_PROXY: hosts, no_proxy: hosts };
}
