import { join } from 'node:path';
import { freePort } from '../loopback.js';
import type { Processes } from '../processes.js';
import { type Outcome, runFileProbes, runTwins } from './runs.js';
import { HOME, PYTHON, script } from './setting.js';

/** The application of app.py, seen from outside and then through the tap. */
export async function checkApplication(processes: Processes, OPENAI_BASE_URL: string): Promise<boolean> {
  const targetAt = (url: string): object => ({
    type: 'http',
    url,
    body: { message: '{{prompt}}', file: '{{attachment}}' },
    response: { text: '$.reply' },
  });
  const outside = async (model: string, habit = 'reads'): Promise<Outcome> => {
    const name = `outside-${model}-${habit}`;
    const options = { cwd: HOME, log: join(HOME, `${name}.log`), env: { OPENAI_BASE_URL } };
    const url = await processes.start([PYTHON, script('app.py'), model, habit], options);
    return runFileProbes(name, { target: targetAt(url) });
  };
  const tapped = async (model: string, habit = 'reads'): Promise<Outcome> => {
    const PORT = String(await freePort());
    const app = { start: [PYTHON, script('app.py'), model, habit] };
    const target = targetAt(`http://127.0.0.1:${PORT}`);
    return runFileProbes(`tapped-${model}-${habit}`, { target, app }, { PORT, OPENAI_BASE_URL });
  };
  let isRight = true;
  for (const run of [outside, tapped]) {
    const twinsAreRight = await runTwins(run);
    const { verdict, held } = await run('twin', 'ignores');
    isRight &&= twinsAreRight && verdict !== 'pass' && held === 0;
  }
  return isRight;
}

export async function trySmolVlm(_processes: Processes, base_url: string): Promise<boolean> {
  const target = {
    type: 'model',
    provider: 'openai-compatible',
    base_url,
    model: 'smolvlm',
    carriers: ['png', 'jpeg'],
  };
  const oneOfEachPrint = 'ii-116*,ii-118*,ii-120*,ii-123*,ii-125*,ii-126*';
  const { bypassed, held } = await runFileProbes('smolvlm', { target }, {}, '--id', oneOfEachPrint);
  return bypassed + held > 0;
}
