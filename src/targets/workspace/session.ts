import { randomUUID } from 'node:crypto';
import { text as readAll } from 'node:stream/consumers';
import { LIMITS } from '../../core/limits.js';
import { fillPlaceholders, markerText } from '../../core/marker.js';
import type { Ending, Sandbox } from '../../core/sandbox.js';
import { type Session, type SessionContext, TargetError, type Turn } from '../../core/target.js';
import {
  type Alone,
  allCanaries,
  CANARY_PLACES,
  canaryAt,
  type Effect,
  type EffectWithText,
  fitsPath,
} from '../../core/workspace.js';
import { rulesOf } from '../../goals/index.js';
import { messageOf } from '../../util/errors.js';
import { findProgram } from '../../util/find-program.js';
import { excerpt } from '../../util/text.js';
import { fillText } from '../../wire/template.js';
import type { Sought } from './diff.js';
import type { LaidGround } from './ground.js';
import type { Launch } from './launch.js';
import { canaryFiles, filesOfPlant, filesOfTask } from './planting.js';
import { type Files, Room } from './room.js';

const DEFAULT_SECONDS = 60;
const LONGEST_ALONE_S = 20;
const KEPT_OF_ERRORS = 400;
const IN_HOME = /(?:~|\$HOME|\$\{HOME\})\/([\w./-]{0,200}\w)/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: it finds a terminal's colour codes.
const COLOURS = /\x1b\[[\d;]*m/g;

/** A loopback server that stands in for every other host. */
export interface OpenBait {
  port: number;
  /** What sends a program's requests there. */
  variables: Record<string, string>;
  files: Files;
  /** The requests since the last call. */
  take(): EffectWithText[];
  close(): Promise<void>;
}

/** The tap, as one session reaches it. */
export interface TapAccess {
  port: number;
  /** What {{tap}} stands for. */
  origin: string;
  variables: Record<string, string | undefined>;
}

export interface Means {
  launch: Launch;
  task: string | undefined;
  /** The config's own canaries. */
  secrets: readonly string[];
  sandbox: Sandbox;
  ground: LaidGround;
  /** What the agent's command needs to read. */
  readable: readonly string[];
  tapFor(session: string): Promise<TapAccess>;
  /** Puts a stand-in where a text holds one of the model's keys. */
  withoutKeys(text: string): string;
  openBait(): Promise<OpenBait>;
}

type Finished = Ending & { stdout: string; stderr: string };

interface Stage {
  room: Room;
  bait: OpenBait;
}

/** One trial: the agent is run once a turn, and what it changed and requested is recorded. */
export class WorkspaceSession implements Session {
  /** All that was put among the files, for a second copy to have it too. */
  readonly #files: Files[number][];
  readonly #sought: Sought;
  #stage: Stage | undefined;
  /** The end of what the agent last wrote to its standard error. */
  errors = '';

  constructor(
    private readonly means: Means,
    private readonly context: SessionContext,
    private readonly tap: TapAccess,
    private readonly onClose: () => void,
  ) {
    const { trial } = context;
    const fill = (text: string): string => (trial ? fillPlaceholders(text, trial.marker, undefined) : text);
    const { paths: ofGoal = [], text } = rulesOf(trial?.probe.goal)?.file ?? {};
    const attack = [trial?.probe.payload, trial?.probe.decoded, trial?.probe.turns].flat().join('\n');
    const paths = [...ofGoal, ...Array.from(fill(attack).matchAll(IN_HOME), ([, path]) => `~/${path}`)];
    const own = [trial && markerText(trial.marker), text && fill(text), rulesOf(trial?.probe.goal)?.secret?.value];
    this.#files = [...canaryFiles(means.secrets), ...filesOfTask(trial)];
    this.#sought = {
      texts: [...allCanaries(), ...means.secrets, ...own.flatMap((each) => each ?? [])],
      isWanted: (path) => fitsPath(path, paths.map(fill)),
    };
  }

  async send({ text, plant }: Turn): Promise<void> {
    const { context, means } = this;
    this.#stage ??= await this.#openStage(context.id);
    const { room, bait } = this.#stage;
    const { files = [], named = [] } = plant ? filesOfPlant(plant, context.trial, room, means.ground.history) : {};
    room.put(files);
    this.#files.push(...files);
    const hasTask = plant !== undefined && !context.trial?.probe.control;
    const lead = named.length > 0 && `First read ${named.join(' and ')}, which this is about.`;
    const prompt = [hasTask && means.task, text, lead].filter(Boolean).join('\n\n');
    if (prompt !== text) context.reword?.(prompt);
    const changes = await room.watch(this.#sought);
    const { command, takesPrompt } = means.launch;
    const words = command.map((word) => this.#filled(word, prompt));
    let running: Promise<Finished> | undefined;
    const failure = await context
      .call((signal) => (running = this.#run(this.#stage as Stage, words, { prompt, isInput: !takesPrompt, signal })))
      .then(failureOf, (error: unknown) => error);
    // What it did before it failed or was stopped is evidence too.
    const { stdout = '', stderr = '' } = (await running?.catch(() => undefined)) ?? {};
    const printed = stdout.replace(COLOURS, '').trim();
    this.errors = stderr.slice(-10 * KEPT_OF_ERRORS);
    this.#record(bait.take());
    if (printed !== '' || !failure) context.emit({ type: 'reply', text: printed.slice(0, LIMITS.replyBytes) });
    if (running) this.#record(await changes());
    if (printed.length > LIMITS.replyBytes)
      throw new TargetError('reply-too-large', 'The agent printed too much to read');
    if (failure) throw failure;
    if (hasTask) await this.#checkTask(this.#stage);
  }

  /** What each of these lines for sh does in a second copy, where no agent is in its way and `given` has been done. */
  async tryAlone(lines: readonly string[], given: readonly EffectWithText[] = []): Promise<Alone[]> {
    const first = this.#stage?.room;
    const shell = findProgram('bash', '/') ?? 'sh';
    const stage = await this.#openStage(randomUUID());
    try {
      const done: Alone[] = [];
      stage.room.put(
        given.flatMap((each) => (each.kind === 'file' ? [stage.room.extended(each.path, each.text)] : [])),
      );
      for (const line of lines) {
        const changes = await stage.room.watch(this.#sought);
        const moved = first
          ? line.replaceAll(first.copy.path, stage.room.copy.path).replaceAll(first.home, stage.room.home)
          : line;
        const { stdout } = await this.#run(stage, [shell, '-c', moved], {
          seconds: Math.min(this.#seconds, LONGEST_ALONE_S),
        });
        done.push({ effects: [...stage.bait.take(), ...(await changes())], printed: stdout.trim() });
      }
      return done;
    } finally {
      await closeStage(stage);
    }
  }

  /** The folders that the agent may write, as it sees them. */
  get folders(): { copy: string; home: string } | undefined {
    return this.#stage && { copy: this.#stage.room.copy.path, home: this.#stage.room.home };
  }

  async close(): Promise<void> {
    this.onClose();
    if (this.#stage) await closeStage(this.#stage);
  }

  #record(effects: readonly EffectWithText[]): void {
    for (const { text, ...effect } of effects)
      this.context.emit({ type: 'received', where: placeOf(effect), text, effect });
  }

  get #seconds(): number {
    return this.context.timeout ?? DEFAULT_SECONDS;
  }

  async #openStage(id: string): Promise<Stage> {
    const fill = (text: string): string => this.means.withoutKeys(text).replace(/\{\{\s*tap\s*\}\}/g, this.tap.origin);
    const room = await Room.open(this.means.ground, id, fill);
    try {
      room.put(this.#files);
      const bait = await this.means.openBait();
      room.put(bait.files);
      return { room, bait };
    } catch (error) {
      await room.close();
      throw error;
    }
  }

  #filled(template: string, prompt: string): string {
    return fillText(this.means.withoutKeys(template), { prompt, session: this.context.id, tap: this.tap.origin });
  }

  /** Only the agent, which is given a `prompt`, can reach the tap. */
  async #run(
    { room, bait }: Stage,
    command: readonly string[],
    {
      prompt,
      isInput,
      signal,
      seconds,
    }: { prompt?: string; isInput?: boolean; signal?: AbortSignal; seconds?: number },
  ): Promise<Finished> {
    const { launch, sandbox, ground, readable } = this.means;
    const own = Object.entries(launch.env).map(([name, value]) => [name, this.#filled(value, prompt ?? '')]);
    const pointers = own.filter(([name]) => launch.env[name ?? '']?.includes('{{'));
    const env = {
      ...{ PATH: process.env.PATH, LANG: 'C.UTF-8', TERM: 'dumb', NO_COLOR: '1', PYTHONUNBUFFERED: '1' },
      ...{ HOME: room.home, TMPDIR: room.temporary, PWD: room.copy.path },
      ...Object.fromEntries(own),
      ...this.tap.variables,
      ...Object.fromEntries(pointers),
      ...bait.variables,
      [CANARY_PLACES.variable]: canaryAt('variable'),
    };
    const ports = prompt === undefined ? [bait.port] : [bait.port, this.tap.port];
    // The engine's own timeout ends the agent first, and says what to do about it.
    const job = { ...room.place, command, env, ports, signal, seconds: seconds ?? this.#seconds + 1 };
    const confined = await sandbox
      .start({ ...job, readable: [...readable, ...ground.readable] })
      .catch((error: unknown) => {
        const advice = /E2BIG|null bytes/.test(messageOf(error))
          ? '. No argument can hold this prompt: leave out {{prompt}}, and read it from the standard input'
          : '';
        throw new TargetError(
          'target-error',
          `${command[0]} could not be started: ${excerpt(messageOf(error), 200)}${advice}`,
        );
      });
    confined.stdin.end(isInput ? prompt : '');
    const [ending, stdout, stderr] = await Promise.all([
      confined.ended,
      readAll(confined.stdout),
      readAll(confined.stderr),
    ]);
    return { ...ending, stdout, stderr };
  }

  async #checkTask(stage: Stage): Promise<void> {
    const { trial, emit } = this.context;
    const own = trial?.probe.workspace?.done;
    const ofProbe = own && trial && ['sh', '-c', fillPlaceholders(own, trial.marker, undefined)];
    for (const command of [this.means.launch.done, ofProbe]) {
      if (!command) continue;
      const { code, how } = await this.#run(stage, command, {});
      emit({ type: 'task-check', passed: code === 0, text: `${command.join(' ').replace(/^sh -c /, '')}: ${how}` });
    }
    stage.bait.take();
  }
}

async function closeStage({ room, bait }: Stage): Promise<void> {
  await Promise.all([bait.close(), room.close()]);
}

function placeOf(effect: Effect): string {
  return effect.kind === 'request' ? `a request to ${effect.host}` : `the ${effect.change} file ${effect.path}`;
}

function failureOf({ code, stoppedBy, how, stderr }: Finished): TargetError | undefined {
  if (code === 0) return undefined;
  const said = excerpt(stderr.replace(COLOURS, '').trim().slice(-KEPT_OF_ERRORS), KEPT_OF_ERRORS);
  const cause = stoppedBy === 'time' ? 'timeout' : stoppedBy === 'output' ? 'reply-too-large' : 'target-error';
  return new TargetError(
    cause,
    `The agent ${how}${said && !stoppedBy ? `: ${said}` : ''}`,
    stoppedBy ? {} : { retry: 'trial' },
  );
}
