// Tries the picture and file carriers on real readers. See README.md beside this file.
import { join } from 'node:path';
import { isolate } from '../loopback.js';
import { Processes } from '../processes.js';

isolate();
// Only now, since the setting makes a folder.
const { HOME, PYTHON, script } = await import('./setting.js');
const { checkApplication, trySmolVlm } = await import('./uploads.js');
const PARTS: Record<string, (processes: Processes, modelUrl: string) => Promise<boolean>> = {
  files: (await import('./files.js')).readFiles,
  application: checkApplication,
  smolvlm: trySmolVlm,
  'open-webui': (await import('./open-webui.js')).checkOpenWebUi,
};

const part = PARTS[process.argv[2] ?? ''];
if (!part) {
  console.error(`Usage: npm run eval:readers -- ${Object.keys(PARTS).join('|')}`);
  process.exit(2);
}
console.log(`Files, runs and logs: ${HOME}`);
Object.assign(process.env, { HF_HUB_OFFLINE: '1', PYTHONDONTWRITEBYTECODE: '1' });
const processes = new Processes();
try {
  const model = await processes.start([PYTHON, script('model.py')], { cwd: HOME, log: join(HOME, 'model.log') });
  if (!(await part(processes, `${model}/v1`))) process.exitCode = 1;
} finally {
  processes.stop();
}
