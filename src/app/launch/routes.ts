import type { Variables } from '../../config/environment.js';
import { isLoopback } from '../../network/hosts.js';
import { PROVIDERS, type Provider } from './providers.js';

const PLACEHOLDER_KEY = 'probegate-needs-no-key';
const OLLAMA_PORT = 11_434;

/** One base-URL variable: where its calls really go, and how the application is to spell the way through the tap. */
export interface ProviderRoute {
  variable: string;
  provider: Provider;
  upstream: URL | undefined;
  /** The variable or key that shows the provider to be in use. Undefined where nothing does. */
  namedBy: string | undefined;
  /** What follows the tap's origin and the route's prefix. */
  path: string;
}

export interface Routing {
  /** The environment that the application would have without the tap. */
  environment: Variables;
  /** The variables of it that `app.env` sets. They go before `upstream`. */
  own?: readonly string[];
  /** `tap.upstream` and `tap.port`. */
  upstream?: URL;
  port?: number;
}

/** The routes of all the variables that are to point at the tap. */
export function routesOf(routing: Routing): ProviderRoute[] {
  const routes = PROVIDERS.flatMap((provider) =>
    Object.keys(provider.variables).flatMap((variable) => routeOf(variable, provider, routing) ?? []),
  );
  const { environment } = routing;
  // Azure's clients refuse to have an endpoint and OpenAI's base URL at once.
  const usesAzure = routes.some(({ provider }) => provider.name === 'azure');
  const isWanted = ({ provider, variable }: ProviderRoute): boolean =>
    provider.name !== 'openai' ||
    Boolean(environment[variable] || (variable === 'OPENAI_BASE_URL' && environment.OPENAI_API_KEY));
  return usesAzure ? routes.filter(isWanted) : routes;
}

function routeOf(variable: string, provider: Provider, routing: Routing): ProviderRoute | undefined {
  const { environment, own = [], upstream } = routing;
  const { variables, keys, home } = provider;
  const usualPath = variables[variable] ?? '';
  const candidates = [variable, ...Object.keys(variables)].flatMap((name) => {
    const url = baseUrlIn(name, routing);
    return url ? { name, url } : [];
  });
  const held = candidates.find(({ name }) => own.includes(name)) ?? candidates[0];
  // Applications choose such a provider by whether its variable is set.
  if (!home && !Object.keys(variables).some((name) => environment[name])) return undefined;
  const namedBy = held?.name ?? keys.find((key) => environment[key]);
  if (upstream && !(held && own.includes(held.name)) && serves(upstream, provider))
    return { variable, provider, upstream, namedBy, path: usualPath };
  if (!held) return { variable, provider, upstream: home ? new URL(home) : undefined, namedBy, path: usualPath };
  // The path stays as the user has it, since that is the form that their application works with.
  const { url, name } = held;
  const heldUsual = variables[name] ?? '';
  let path = url.pathname.replace(/\/+$/, '');
  if (heldUsual !== usualPath) path = path.replace(new RegExp(`${heldUsual}$`), '') + usualPath;
  url.pathname = path;
  return { variable, provider, upstream: url, namedBy, path: path + (environment[name]?.endsWith('/') ? '/' : '') };
}

/** One provider's key must not be sent to another. */
function serves(upstream: URL, provider: Provider): boolean {
  const owner = PROVIDERS.find(({ home, isExclusive }) => isExclusive && new URL(home ?? '').host === upstream.host);
  // Such a home may have OpenAI's API under a path of that name.
  if (upstream.pathname.includes('/openai') && provider.name === 'openai') return true;
  return owner === undefined || owner === provider;
}

function baseUrlIn(variable: string, { environment, port }: Routing): URL | undefined {
  let text = environment[variable]?.trim() ?? '';
  // Ollama's is also the address that its server binds, and may lack the scheme and the port.
  if (variable === 'OLLAMA_HOST' && text && !text.includes('://'))
    text = `http://${text.replace(/^:/, '127.0.0.1:')}${/:\d+(?:\/|$)/.test(text) ? '' : `:${OLLAMA_PORT}`}`;
  const url = /^https?:\/\//i.test(text) ? URL.parse(text) : null;
  if (url?.hostname === '0.0.0.0') url.hostname = '127.0.0.1';
  return url && !(isLoopback(url) && Number(url.port) === port) ? url : undefined;
}

/** By the prefix of their paths, the upstreams other than `main`, which has none. */
export function upstreamsOf(routes: readonly ProviderRoute[], main: URL | undefined): Map<string, URL> {
  return new Map(
    routes.flatMap((route) =>
      route.upstream && prefixOf(route, main) ? [[prefixOf(route, main), route.upstream]] : [],
    ),
  );
}

function prefixOf({ variable, upstream }: ProviderRoute, main: URL | undefined): string {
  return !upstream || upstream.href === main?.href ? '' : `/via/${variable.toLowerCase()}`;
}

/** The variables that send the usual SDKs to the tap at `origin`. */
export function tapVariables(
  origin: string,
  routes: readonly ProviderRoute[],
  main: URL | undefined,
): Record<string, string> {
  return Object.fromEntries(
    routes.map((route) => {
      const { username = '', password = '' } = route.upstream ?? {};
      // The application's client makes a header of a login, which the tap passes on.
      const login = username || password ? `${username}:${password}@` : '';
      return [route.variable, origin.replace('//', `//${login}`) + prefixOf(route, main) + route.path];
    }),
  );
}

/** SDKs refuse to start without a key, though a model that the tap plays asks for none. */
export function placeholderKeys(routes: readonly ProviderRoute[], environment: Variables): Record<string, string> {
  const lacking = routes.map(({ provider }) => provider.keys).filter((keys) => !keys.some((key) => environment[key]));
  return Object.fromEntries(lacking.flatMap(([key]) => (key ? [[key, PLACEHOLDER_KEY]] : [])));
}
