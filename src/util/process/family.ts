import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';

/** Set for the application, so that a child which has left both its group and its parent is still known. */
export const FAMILY_VARIABLE = 'PROBEGATE_APPLICATION';

const GRACE_MS = 3000;
const POLL_MS = 20;

interface Running {
  pid: number;
  parent: number;
  group: number;
  /** With the id, it tells a process from a later one that got the same id. */
  started: string;
  isMarked(mark: string): boolean;
}

/** A started program, and all the processes that came from it. */
export class Family {
  /** The program's process, which leads a group of the same number. Undefined once that group has ended. */
  leader: number | undefined;
  #known = new Set<string>();
  /** The processes that were there before it, or that were found to have no mark. */
  #strangers = new Set(processes().map(keyOf));

  constructor(private readonly id: string) {}

  /** Those that live now. They are remembered, so that one stays known after its parent has gone. */
  members(): number[] {
    const all = processes();
    const mark = `${FAMILY_VARIABLE}=${this.id}`;
    const isOurs = (each: Running): boolean =>
      each.group === this.leader ||
      this.#known.has(keyOf(each)) ||
      (!this.#strangers.has(keyOf(each)) && each.isMarked(mark));
    const found = new Set(all.filter(isOurs));
    for (const { pid } of found) for (const each of all) if (each.parent === pid) found.add(each);
    this.#known = new Set([...found].map(keyOf));
    if (all.length > 0 && !all.some(({ group }) => group === this.leader)) this.leader = undefined;
    return [...found].map(({ pid }) => pid);
  }

  /** Asks them to end, and kills those that stay. It blocks, so that it also works while this process exits. */
  stop(): void {
    const killAt = performance.now() + GRACE_MS;
    const pause = (): unknown => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, POLL_MS);
    this.#signal('SIGTERM');
    while (this.members().length > 0 && performance.now() < killAt) pause();
    // Again and again, since one may have forked in between.
    while (this.#signal('SIGKILL') && performance.now() < killAt + GRACE_MS) pause();
  }

  /** Sends each one signal, and says whether any was there to get it. */
  #signal(name: NodeJS.Signals): boolean {
    if (process.platform === 'win32') {
      if (this.leader) spawnSync('taskkill', ['/pid', String(this.leader), '/t', '/f'], { windowsHide: true });
      this.leader = undefined;
      return false;
    }
    const members = this.members();
    // Where no process can be listed, the group is all that is known.
    const targets = members.length === 0 && this.leader ? [-this.leader] : members;
    return targets.filter((pid) => send(pid, name)).length > 0;
  }
}

function keyOf({ pid, started }: Running): string {
  return `${pid} ${started}`;
}

function send(pid: number, name: NodeJS.Signals): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}

function processes(): Running[] {
  if (process.platform === 'win32') return [];
  return existsSync('/proc/self/stat') ? fromProc() : fromPs();
}

/** A process may end at any moment, and another user's cannot be read. */
function readProc(pid: string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'latin1');
  } catch {
    return '';
  }
}

function fromProc(): Running[] {
  return readdirSync('/proc').flatMap((pid) => {
    const stat = /^\d+$/.test(pid) ? readProc(pid, 'stat') : '';
    // The program's name comes before these fields, and may hold spaces and brackets.
    const [state, parent, group, ...rest] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    if (!stat || state === 'Z') return [];
    const isMarked = (mark: string): boolean => readProc(pid, 'environ').includes(mark);
    return { pid: Number(pid), parent: Number(parent), group: Number(group), started: rest[16] ?? '', isMarked };
  });
}

function fromPs(): Running[] {
  const withEnvironment = process.platform === 'darwin' ? '-E' : '-e';
  try {
    const columns = 'pid=,ppid=,pgid=,stat=,lstart=,command=';
    const listed = execFileSync('ps', ['-axww', withEnvironment, '-o', columns], { maxBuffer: 2 ** 28 }).toString();
    return [...listed.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z ]\S* +((?:\S+ +){5})(.*)$/gm)].map(
      ([, pid, parent, group, started = '', command = '']) => ({
        pid: Number(pid),
        parent: Number(parent),
        group: Number(group),
        started,
        isMarked: (mark) => command.includes(mark),
      }),
    );
  } catch {
    return [];
  }
}
