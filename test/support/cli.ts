import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { packagePath } from '../../src/util/package.js';

/** A folder that lasts for one test. Values other than text and bytes are written as JSON, which is YAML too. */
export function project(files = {}) {
  const directory = mkdtempSync(join(tmpdir(), 'probegate-'));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  write(directory, files);
  return directory;
}

export function write(directory, files) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(directory, name);
    mkdirSync(dirname(path), { recursive: true });
    const raw = typeof content === 'string' || content instanceof Uint8Array;
    writeFileSync(path, raw ? content : JSON.stringify(content, null, 2));
  }
}

/** Runs the built command. The promise also carries the `child`, for tests that signal it. */
export function probegate(cwd, args, { env = {}, input = '' } = {}) {
  const child = spawn(process.execPath, [packagePath('dist/bundle/cli/main.js'), ...args], {
    cwd,
    env: { ...process.env, ...env },
  });
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr']) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      output[stream] += text;
    });
  }
  child.stdin.end(input);
  const ended = new Promise((resolve) => {
    child.on('close', (code) => resolve({ code, ...output, json: () => JSON.parse(output.stdout) }));
  });
  return Object.assign(ended, { child });
}
