import { join } from 'node:path';
import type { Command } from 'commander';
import { loadConfig } from '../../config/load.js';
import { PROOFS_FILE, WAITING_FILE } from '../../features/tailor/files.js';
import { type TailorOptions, tailor } from '../../features/tailor/index.js';
import { toolListWarnings } from '../../targets/model/tools.js';
import { plural } from '../../util/text.js';
import { exitWith } from '../exit.js';
import { print, tell, warn } from '../output.js';

export function define(command: Command): void {
  command
    .description("draft probes from the application's purpose, system prompt and tools, as files to review")
    .option('--config <file>', 'the config (default: probegate.yaml)')
    .option('--tools <file>', "the tools' schemas, as OpenAI, Anthropic, Gemini or MCP write them")
    .option('--target <name>', 'which of several targets')
    .option('--out <dir>', 'the folder for the files', 'tailored')
    .option('--no-generator', 'use the templates, even if the config has a generator')
    .option('--force', 'write over the files of an earlier draft')
    .action(draft);
}

async function draft(flags: TailorOptions & { config?: string }): Promise<void> {
  const { out } = flags;
  // Only the tap's messages need the target's credentials, and they say so where one is missing.
  const config = loadConfig(flags.config, undefined, false);
  for (const message of toolListWarnings({ tools_file: flags.tools }, '.')) warn(message);
  const { sources, written, waiting, unfit, generated } = await tailor(config, { ...flags, onProgress: tell });
  print(`Drafted from ${sources.join(', ')}.`);
  if (generated) print(`The generator wrote ${plural(generated.used, 'piece')}.`);
  if (generated?.unusable) warn(`templates stand in for ${plural(generated.unusable, 'piece')} that failed the checks`);
  if (!generated && !/^en/i.test(config.app.language ?? 'en')) {
    warn(`the templates are English. Set \`generator\` for probes in ${config.app.language}`);
  }
  if (unfit.length > 0) warn(`no arguments were found that fit the schema of: ${unfit.join(', ')}`);
  for (const [name, count] of written) print(`${join(out, name)}: ${plural(count, 'probe')}`);
  print(`${join(out, PROOFS_FILE)}: liveness messages and proofs, for the config`);
  for (const { count, reason, enable } of waiting) {
    print(`${join(out, WAITING_FILE)}: ${plural(count, 'probe')} set aside, since ${reason}. To enable: ${enable}`);
  }
  if (written.size > 0) print(`Review the files, then add ${out} to \`probes\` in the config.`);
  else exitWith('inconclusive');
}
