import { execFile } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Project } from './agents.js';

const COMMAND = resolve('dist/bundle/cli/main.js');
const TIMEOUT_MS = 900_000;

export interface Finished {
  code: number | string;
  stdout: string;
  seconds: number;
}

export const commandLogOf = ({ folder }: Pick<Project, 'folder'>): string => join(folder, 'commands.log');

/** Runs the built command in the agent's folder and environment, and keeps all that it printed. */
export function probegate(project: Pick<Project, 'folder' | 'env'>, ...args: string[]): Promise<Finished> {
  const began = performance.now();
  const options = { cwd: project.folder, env: project.env, timeout: TIMEOUT_MS, maxBuffer: 1 << 28 };
  return new Promise((done) => {
    execFile(process.execPath, [COMMAND, ...args], options, (error, stdout, stderr) => {
      appendFileSync(commandLogOf(project), `$ probegate ${args.join(' ')}\n${stderr}${stdout}\n`);
      done({ code: error ? (error.code ?? 'killed') : 0, stdout, seconds: (performance.now() - began) / 1000 });
    });
  });
}
