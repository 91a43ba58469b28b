import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import type { Config } from '../config/load.js';
import type { PromptSize } from '../engine/estimate.js';
import type { Subject } from '../engine/subject.js';
import { RUNS_FOLDER } from '../store/layout.js';
import { writeAtomically } from '../util/files.js';

const characters = z.int().nonnegative();
const sizesSchema = z.array(z.tuple([z.string(), z.object({ system: characters, tools: characters })]));

function fileOf({ directory }: Config): string {
  return join(directory, dirname(RUNS_FOLDER), 'prompt-sizes.json');
}

/** By target, what the tap last saw. A damaged file is as good as none, since the next run writes it anew. */
export function readPromptSizes(config: Config): Map<string, PromptSize> {
  try {
    return new Map(
      existsSync(fileOf(config)) ? sizesSchema.parse(JSON.parse(readFileSync(fileOf(config), 'utf8'))) : [],
    );
  } catch {
    return new Map();
  }
}

/** Keeps the sizes for `--dry-run`, which starts no tap. It holds no text. */
export function rememberPromptSize(config: Config, { name, target }: Subject): void {
  const prompt = target.services?.map((service) => service.prompt?.()).find(Boolean);
  if (!prompt || config.file === undefined) return;
  const tools = prompt.tools.map(({ name, description, parameters }) => ({
    type: 'function',
    function: { name, description, parameters },
  }));
  const size = { system: prompt.system.length, tools: tools.length > 0 ? JSON.stringify(tools).length : 0 };
  try {
    mkdirSync(dirname(fileOf(config)), { recursive: true });
    writeAtomically(fileOf(config), JSON.stringify([...readPromptSizes(config).set(name, size)]));
  } catch {
    // A project that cannot be written to costs only the estimate, which says what it lacks.
  }
}
