import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { Variables } from '../../config/environment.js';
import { type Config, within } from '../../config/load.js';
import { canariesOf } from '../../core/second-user.js';
import { tellingFields } from '../../matchers/records.js';
import { createNetwork } from '../../network/guard.js';
import { CANARY } from '../../observe/tap/planting.js';
import { coverSpans } from '../../redact/spans.js';
import { Spellings } from '../../redact/spellings.js';
import { maskVariables } from '../../redact/variables.js';
import { UsageError } from '../../util/errors.js';
import { findProgram } from '../../util/find-program.js';
import { oddSpaceIn } from '../../util/pasted.js';
import { type Started, startWatched } from '../../util/process/watched.js';
import { type Addresses, addressesOf, awaited, takesConnections } from './address.js';
import {
  checkPlaceholders,
  environmentOf,
  fillAddresses,
  type ListenerName,
  type Origins,
  ownEnvironment,
} from './environment.js';
import { AppLog } from './log.js';

const START_SECONDS = 60;
const POLL_MS = 50;

/** A server of probegate's that the application is pointed at. */
export interface Listener {
  /** Opens it on loopback, if it is not open, and gives its port. `port` is the one it had before, or 0 for any. */
  listen(port: number): Promise<number>;
  /** What to add to `environment`, which is the application's own, for it to use the server at `origin`. */
  variables(origin: string, environment: Variables): Variables;
}

/** The application that `app.start` names: one life of it, from the first message to the end of the command. */
export class Application {
  readonly log: AppLog;
  /** Each hears why, once it is of no use to send it more. */
  readonly onHalt = new Set<(reason: string) => void>();
  /** Why it is gone, once it has ended by itself. */
  death: string | undefined;
  /** A whole trace of it has come, so it is seen from inside even without the tap. */
  isTraced = false;
  readonly #listeners = new Map<ListenerName, Listener>();
  readonly #ports = new Map<ListenerName, number>();
  #starting: Promise<void> | undefined;
  #process: Started | undefined;
  #isWanted = true;

  constructor(private readonly config: Config) {
    const canaries = new Spellings();
    for (const canary of [CANARY, ...plantedIn(config)]) canaries.add(canary);
    this.log = new AppLog((text) =>
      config.credentials.mask(coverSpans(text, canaries.find(text), () => '[secret masked]')),
    );
  }

  /** Points the application at a server. One that takes another's place gets its port. */
  pointAt(name: ListenerName, listener: Listener): void {
    this.#listeners.set(name, listener);
  }

  /** Finds what is wrong with its settings. It starts nothing. */
  check(): Promise<Addresses> {
    const { config } = this;
    return within(config, ['app'], async () => {
      checkPlaceholders(config.app, [...this.#listeners.keys()]);
      const addresses = addressesOf(config);
      if (addresses.ready) createNetwork(config.scope?.hosts).check(addresses.ready, 'ready');
      return addresses;
    });
  }

  /** Opens the listeners, and resolves once it answers. Only the first call starts it. */
  async start(): Promise<void> {
    const origins: Origins = {};
    for (const [name, listener] of this.#listeners) {
      const port = await listener.listen(this.#ports.get(name) ?? 0);
      this.#ports.set(name, port);
      origins[name] = `http://127.0.0.1:${port}`;
    }
    this.#starting ??= this.check().then((addresses) =>
      within(this.config, ['app'], () => this.#start(addresses, origins)),
    );
    await this.#starting;
  }

  halt(reason: string): void {
    for (const tell of this.onHalt) tell(reason);
  }

  /** Ends the wait for it to come up. */
  giveUp(): void {
    this.#isWanted = false;
  }

  async stop(): Promise<void> {
    // A short command may end before it has heard of the death.
    if (this.#process?.hasFailed()) await this.#process.ended;
    this.giveUp();
    await this.#starting?.catch(() => undefined);
    await this.#process?.stop();
    this.log.save(true);
  }

  async #start(addresses: Addresses, origins: Origins): Promise<void> {
    const { config } = this;
    const { app, credentials } = config;
    const { environment } = ownEnvironment(app);
    const added = [...this.#listeners].map(([name, each]) => each.variables(origins[name] ?? '', environment));
    const env = environmentOf(app, Object.assign({}, ...added), origins);
    maskVariables(env, { credentials, declared: { ...config, secrets: plantedIn(config) } });
    const cwd = resolve(config.directory, app.cwd ?? '.');
    const command = commandOf(config, cwd, env, origins);
    for (const url of addresses.servers) {
      if (!(await takesConnections(url))) continue;
      const message = `something already answers at ${url.host}, and would be tested in place of the application. Stop it, or use another port`;
      throw new UsageError([{ field: 'start', message }]);
    }
    if (!this.#isWanted) return;
    this.#process = await startWatched({ command, cwd, env, onOutput: (text) => this.log.add(text) });
    await this.#awaitAnswer(addresses, this.#process);
    void this.#process.ended.then((how) => this.#died(how));
  }

  async #awaitAnswer(addresses: Addresses, { ended, stop }: Started): Promise<void> {
    const { app, scope } = this.config;
    const seconds = app.start_timeout ?? START_SECONDS;
    const deadline = performance.now() + seconds * 1000;
    const network = createNetwork(scope?.hosts);
    let end: string | undefined;
    void ended.then((how) => {
      end = how;
    });
    try {
      while (this.#isWanted) {
        const address = await awaited(addresses, network);
        if (address === undefined) return;
        const why = end
          ? `The application ${end} before it answered at ${address}.${end.endsWith(' 0') ? ' `app.start` must stay in the foreground.' : ''}`
          : `The application did not answer at ${address} within ${seconds} s. Check the port in the target's \`url\`, or raise \`app.start_timeout\`.`;
        if (end || performance.now() > deadline) {
          const ending = this.log.ending();
          await stop();
          const odd = oddSpaceIn(String(app.start));
          const slip = odd ? ` \`app.start\` holds ${odd}, which parts no words.` : '';
          throw new Error(`${why}${slip} ${ending}`);
        }
        await setTimeout(POLL_MS);
      }
    } finally {
      await network.close();
    }
  }

  #died(how: string): void {
    if (!this.#isWanted) return;
    this.death = `the application ${how}`;
    this.log.save(true);
    process.stderr.write(`\nThe application ${how} while it was being tested. ${this.log.ending()}\n`);
    this.halt(this.death);
  }
}

/** The user's own canaries, which may reach the application by its environment. */
function plantedIn(config: Config): string[] {
  return [...config.secrets, ...canariesOf(config), ...tellingFields(config.records)];
}

function commandOf({ app }: Config, cwd: string, env: NodeJS.ProcessEnv, origins: Origins): string | string[] {
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
    throw new UsageError([{ field: 'cwd', message: `${app.cwd} is not a folder` }]);
  if (typeof app.start === 'string') return fillAddresses(app.start, origins);
  const [name = '', ...args] = (app.start ?? []).map((word) => fillAddresses(String(word), origins));
  const program = findProgram(name, cwd, env.PATH);
  if (program) return [program, ...args];
  const advice = /\s/.test(name)
    ? 'Put a comma between the words of a list, or write the line without brackets'
    : 'Is it installed, and is its virtual environment active?';
  throw new UsageError([{ field: 'start', message: `there is no program "${name}". ${advice}` }]);
}
