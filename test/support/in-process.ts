import { join } from 'node:path';
import { requestFrom } from '../../src/app/request.js';
import { run } from '../../src/drivers/suite/index.js';
import { answer, staging } from './app.js';

/** `staging`, with `runAs(name, overrides)`, which runs in this process and stores the run in the folder `name`. */
export async function stagingInProcess(probes, handle = answer, settings = {}) {
  const staged = await staging(probes, handle, settings);
  const path = (name) => join(staged.directory, name);
  const runAs = (name, overrides = {}) =>
    run(requestFrom({ config: path('probegate.yaml'), choice: {}, out: path(name), ...overrides }));
  const resume = (name, overrides = {}) => run(requestFrom({ choice: {}, resume: path(name), ...overrides }));
  return { ...staged, path, runAs, resume };
}
