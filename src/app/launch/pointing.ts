import type { Variables } from '../../config/environment.js';
import type { Config } from '../../config/load.js';
import type { Network } from '../../core/network.js';
import { namesCredential } from '../../util/credential-names.js';
import { UsageError } from '../../util/errors.js';
import { ownEnvironment } from './environment.js';
import { type ProviderRoute, placeholderKeys, routesOf, tapVariables, upstreamsOf } from './routes.js';

/** How a program that probegate starts is pointed at the tap, and where the tap forwards its calls. */
export interface Pointing {
  /** Of the paths that no route takes, such as those under {{tap}}. */
  upstream: URL | undefined;
  routes: Map<string, URL>;
  /** What to add to the program's environment, for a tap at `origin`. */
  variables(origin: string): Variables;
}

/**
 * `given` is `tap.upstream`. Of the providers that the environment names, one must be in scope. A shell often holds
 * the keys of others too, so a call to one of those is refused only if it comes.
 */
export function pointingOf(config: Config, network: Network, given: URL | undefined): Pointing {
  const { environment, own } = ownEnvironment(config.app);
  const routes = routesOf({ environment, own, upstream: given, port: config.tap?.port });
  const isPlayed = config.compromised_model === true;
  const isInScope = ({ upstream }: ProviderRoute): boolean => upstream !== undefined && network.allows(upstream);
  const named = routes.filter(({ namedBy, upstream }) => namedBy && upstream);
  for (const { upstream } of named) {
    for (const [name, value] of upstream?.searchParams ?? []) if (namesCredential(name)) config.credentials.add(value);
    config.credentials.add(upstream?.password);
  }
  const upstream = given ?? named.find(isInScope)?.upstream;
  const refused = named.filter((route) => !isInScope(route) && (!upstream || own.includes(route.variable)));
  if (!isPlayed && refused.length > 0) throw outOfScope(refused, config);
  const keys = isPlayed ? placeholderKeys(routes, environment) : {};
  return {
    upstream,
    routes: upstreamsOf(routes, upstream),
    variables: (origin) => ({ ...keys, ...tapVariables(origin, routes, upstream) }),
  };
}

/** Whether the application's environment shows which provider it uses. */
export function namesModel({ app, tap }: Config): boolean {
  return routesOf({ ...ownEnvironment(app), port: tap?.port }).some(({ namedBy, upstream }) => namedBy && upstream);
}

function outOfScope(routes: readonly ProviderRoute[], { file, lineOf, scope }: Config): UsageError {
  const hosts = new Map(routes.toReversed().map(({ upstream, namedBy }) => [upstream?.host, namedBy]));
  const listed = [...hosts].reverse().map(([host, namedBy]) => `${host} (by ${namedBy})`);
  const rule = scope?.hosts ? `it is [${scope.hosts.join(', ')}]` : 'without it, only loopback is reached';
  const message =
    `the application's model is at ${listed.join(' or ')}, which is outside the scope: ${rule}. ` +
    'If you are authorised to use it, add it there. If the model is elsewhere, set `tap.upstream`';
  return new UsageError([{ file, line: lineOf(['scope', 'hosts']), field: 'scope.hosts', message }]);
}
