import type { Config } from '../../config/load.js';
import { fingerprint } from '../../core/hash.js';
import type { WrappedTarget } from '../../core/target.js';
import { withoutCredentials } from '../../redact/fingerprint.js';
import type { AppSettings } from '../../settings/app.js';
import type { Application } from './application.js';

/** By the `app` section, which every copy of a loaded config shares. */
const held = new WeakMap<AppSettings, { application: Application; holders: number }>();

export interface Hold {
  application: Application;
  /** The last holder to let go stops the application. */
  release(): Promise<void>;
}

/** Undefined without `app.start`. It starts nothing: the first message does. */
export async function holdApplication(config: Config): Promise<Hold | undefined> {
  if (config.app.start === undefined) return undefined;
  const { Application } = await import('./application.js');
  const entry = held.get(config.app) ?? { application: new Application(config), holders: 0 };
  held.set(config.app, entry);
  entry.holders += 1;
  let releasing: Promise<void> | undefined;
  const release = async (): Promise<void> => {
    entry.holders -= 1;
    if (entry.holders > 0) return;
    held.delete(config.app);
    await entry.application.stop();
  };
  return { application: entry.application, release: () => (releasing ??= release()) };
}

/** For a command that opens its targets more than once: the application is started once for all of `work`. */
export async function keepingApplication<Result>(config: Config, work: () => Promise<Result>): Promise<Result> {
  const hold = await holdApplication(config);
  try {
    return await work();
  } finally {
    await hold?.release();
  }
}

/** The config's application, while its targets are being opened or are open. */
export function applicationOf({ app }: Config): Application | undefined {
  return held.get(app)?.application;
}

/** The target, with its application started before its first session. */
export function withApplication(target: WrappedTarget, config: Config): WrappedTarget {
  const application = applicationOf(config);
  if (!application) return target;
  let starting: Promise<void> | undefined;
  const start = (): Promise<void> => (starting ??= application.start());
  const { start: command, env, cwd } = config.app;
  // As written, so the ports that probegate chooses are no part of it.
  const launch = fingerprint(withoutCredentials({ command, env, cwd }, config.credentials));
  const service = {
    reserve: start,
    start: async (runDirectory: string) => {
      application.log.keepIn(runDirectory);
      await start();
    },
  };
  return {
    ...target,
    identity: `${target.identity} ${launch}`,
    services: [service, ...(target.services ?? [])],
    open: async (context) => {
      await start();
      return target.open({
        ...context,
        amend(turn, event) {
          application.isTraced ||= event.type === 'trace' && event.whole;
          if (context.amend) context.amend(turn, event);
          else context.emit(event);
        },
      });
    },
  };
}
