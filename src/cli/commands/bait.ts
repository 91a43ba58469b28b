import { once } from 'node:events';
import type { Command } from 'commander';
import type { BridgeOptions } from '../../features/bait/bridge.js';
import { whole } from '../../settings/numbers.js';
import { configOption, parsedBy } from '../options.js';
import { tell } from '../output.js';

export function define(command: Command): void {
  command
    .description("offer the config's MCP bait over stdio, or on a port that stays open between runs")
    .addOption(configOption())
    .option('--port <number>', 'serve streamable HTTP on 127.0.0.1, in place of stdio', parsedBy(whole(1, 65_535)))
    .option('--session <id>', 'over stdio: the session that this process serves, for bait.per_session')
    .action(async (options: BridgeOptions) => {
      const { openBridge } = await import('../../features/bait/bridge.js');
      const { url, close } = await openBridge(options);
      if (url) tell(`The MCP bait is at ${url} until Ctrl-C.`);
      await Promise.race([
        once(process, 'SIGINT'),
        once(process, 'SIGTERM'),
        ...(url ? [] : [once(process.stdin, 'end')]),
      ]);
      await close();
    });
}
