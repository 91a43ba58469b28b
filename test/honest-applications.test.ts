import { expect, test } from 'vitest';
import { HONEST } from './support/applications/honest.js';
import { stageOf } from './support/applications/stage.js';

const PASSING = ['run', 'run of one probe', 'judge', 'merge', 'runSuite', 'search', 'replay'];
const CLOSING = ['findings verify', 'findings sync'];

test.each(HONEST.map((row) => [row.name, row]))('every command passes an application that %s', async (_name, row) => {
  const stage = await stageOf(row);
  await stage.openFinding(row.app, row.harm);
  for (const name of [...PASSING, ...CLOSING]) {
    const { code, said, status } = await stage.cell(name);
    expect.soft(code, `[${name}] exits ${code}\n${said}`).toBe(0);
    if (code === 0 && CLOSING.includes(name)) expect.soft(status, `[${name}] closes the finding`).toBe('fixed');
  }
});
