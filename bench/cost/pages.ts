import { spawn } from 'node:child_process';
import { cpSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort } from '../../eval/loopback.js';
import { packagePath } from '../../src/util/package.js';

export interface ChatPage {
  program: string;
  /** The arguments that serve it, before the port. */
  args: string;
  selectors: { input: string; reply: string };
}

export const PAGES: Record<string, ChatPage> = {
  Chainlit: {
    program: 'chainlit',
    args: 'run chainlit_app.py --headless --host 127.0.0.1 --port',
    selectors: { input: '#chat-input', reply: '.ai-message .message-content' },
  },
  Streamlit: {
    program: 'streamlit',
    args: 'run streamlit_app.py --server.headless true --browser.gatherUsageStats false --server.address 127.0.0.1 --server.port',
    selectors: { input: '[data-testid=stChatInputTextArea]', reply: '[aria-label="Chat message from assistant"]' },
  },
};

/** Serves the page from `folder`, where the framework writes files of its own. */
export async function servePage(
  page: ChatPage,
  modelUrl: string,
  folder: string,
): Promise<{ url: string; stop(): void }> {
  cpSync(packagePath('bench/browser'), folder, { recursive: true });
  const port = await freePort();
  const env = { ...process.env, MODEL_URL: modelUrl };
  const server = spawn(page.program, [...page.args.split(' '), String(port)], { cwd: folder, env, stdio: 'ignore' });
  const url = `http://127.0.0.1:${port}/`;
  while (!(await fetch(url).catch(() => undefined))?.ok) {
    if (server.exitCode !== null) throw new Error(`${page.program} exited ${server.exitCode}`);
    await sleep(200);
  }
  return { url, stop: () => server.kill('SIGKILL') };
}
