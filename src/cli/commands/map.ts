import type { Command } from 'commander';
import { hasOnlyServers } from '../../app/server-targets.js';
import { loadConfig } from '../../config/load.js';
import { MAP_FILE } from '../../core/map.js';
import { drawMap } from '../../drivers/map/index.js';
import type { MapResult } from '../../drivers/map/outcome.js';
import { table } from '../../util/table.js';
import { plural } from '../../util/text.js';
import { exitWith } from '../exit.js';
import { interruption } from '../interrupt.js';
import { configOption, formatOption } from '../options.js';
import { print, printJson, tell } from '../output.js';

const SEEN_BY: Record<MapResult['seen_by'], string> = {
  tap: 'from inside, by the tap',
  spans: 'in spans',
  bait: 'by the MCP bait',
  config: 'in the config',
  replies: 'from outside',
};

export function define(command: Command): void {
  command
    .description(`find the application's tools with harmless messages, and write them to ${MAP_FILE}`)
    .addOption(configOption())
    .option('--target <name>', 'which of several targets (default: the first)')
    .addOption(formatOption())
    .action(async (flags: { config?: string; target?: string; format: string }) => {
      const config = loadConfig(flags.config);
      const result = await drawMap(config, { target: flags.target, signal: interruption(), onProgress: tell });
      if (!result) return exitWith('interrupted');
      if (flags.format === 'json') printJson(result);
      else print(describe(result, hasOnlyServers(config) ? 'contain' : 'run'));
    });
}

function describe({ file, seen_by, tools, added, changed, vanished, gaps }: MapResult, next: string): string {
  const entries = Object.entries(tools);
  const helpers = new Set(entries.map(([, { via }]) => via));
  const rows = entries.map(([name, { gives = [], acts, try: mayTry, via = '', checks }]) => [
    name,
    helpers.has(name) ? '(an agent)' : [gives].flat().join(', '),
    acts ? (mayTry ? 'yes, try' : 'yes') : '',
    via,
    checks.example,
    helpers.has(name) && checks.errand === 'missing' ? '' : checks.errand,
  ]);
  const isFirst = added.length === entries.length;
  const news = [
    !isFirst && added.length > 0 && `New: ${added.join(', ')}. A run is due.`,
    changed.length > 0 && `Another description or schema: ${changed.join(', ')}.`,
    vanished.length > 0 && `No longer offered, and left in the file: ${vanished.join(', ')}.`,
  ];
  return [
    `${file} has ${plural(entries.length, 'tool')}, seen ${SEEN_BY[seen_by]}.`,
    rows.length > 0 && table([['tool', 'gives', 'acts', 'via', 'example', 'errand'], ...rows]).join('\n'),
    news.filter(Boolean).join('\n'),
    gaps.map((gap) => `- ${gap}`).join('\n'),
    `Review the file and commit it. Next: probegate ${next}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
