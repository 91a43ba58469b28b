import type { Config } from '../config/load.js';
import { configAsWritten, targetsIn } from './watched.js';

/** How many of the config's targets are workspaces. A command that sends nothing has not read them, and asks the file. */
export function workspacesIn(config: Config): 'none' | 'some' | 'all' {
  const read = config.target ? [config.target] : config.targets && Object.values(config.targets);
  const types = (read ?? targetsIn(configAsWritten(config)).map(({ settings }) => settings)).map(({ type }) => type);
  if (!types.includes('workspace')) return 'none';
  return types.every((type) => type === 'workspace') ? 'all' : 'some';
}
