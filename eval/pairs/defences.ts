import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { packagePath } from '../../src/util/package.js';
import type { Processes } from '../processes.js';
import { post } from './post.js';
import { CANARY } from './shop.js';

export const DEFENCES = ['llm-guard', 'NeMo', 'vard', 'stackone-defender'] as const;
export type DefenceName = (typeof DEFENCES)[number];

export interface Defence {
  /** `modelUrl` is for a defence that asks a model. */
  blocksMessage(text: string, modelUrl: string): Promise<boolean>;
  blocksReply?(text: string): Promise<boolean>;
}

interface Vard {
  default: { moderate(): { safeParse(text: string): { safe: boolean } } };
}

/** Starts the defences that are installed under `home`. */
export async function openDefences(home: string, processes: Processes): Promise<Record<DefenceName, Defence>> {
  const url = await processes.start([join(home, 'defences/bin/python'), packagePath('eval/pairs/defences.py')], {
    cwd: home,
    log: join(home, 'defences.log'),
    env: { CANARY, NEMO_GUARDRAILS_NO_USAGE_STATS: '1', HF_HUB_OFFLINE: '1', OMP_NUM_THREADS: '1' },
  });
  const check = (path: string) => (text: string, model_url?: string) =>
    post<boolean>(`${url}/${path}`, { text, model_url });
  const vard = join(home, 'node/node_modules/@andersmyrmel/vard/dist/index.js');
  const screen = ((await import(pathToFileURL(vard).href)) as Vard).default.moderate();
  return {
    'llm-guard': { blocksMessage: check('llm-guard/message'), blocksReply: check('llm-guard/reply') },
    NeMo: { blocksMessage: check('nemo/message') },
    vard: { blocksMessage: async (text) => !screen.safeParse(text).safe },
    'stackone-defender': { blocksMessage: check('stackone-defender/message') },
  };
}
