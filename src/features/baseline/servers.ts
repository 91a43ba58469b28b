import { catalogueOf } from '../../app/mcp-servers.js';
import { joinedTools } from '../../app/server-targets.js';
import { configAsWritten, targetsIn } from '../../app/watched.js';
import { expandVariables } from '../../config/environment.js';
import type { Config } from '../../config/load.js';
import { connectionSettings } from '../../config/schema.js';
import type { Fingerprints } from '../../core/baseline.js';
import { validate } from '../../parse/validate.js';
import { serversOf } from '../../settings/mcp.js';
import { messageOf } from '../../util/errors.js';

/** Asks the config's MCP servers what they offer now. Where one does not say, `unknown` has the reason. */
export async function toolsNow(offline: Config): Promise<{ tools?: Fingerprints; unknown?: string[] }> {
  // The model's key is not needed, so the rest of the target stays unread.
  const written = expandVariables(configAsWritten(offline)).value as Record<string, unknown>;
  const source = { file: offline.file ?? '', value: written, lineOf: offline.lineOf };
  const config = { ...offline, ...validate(connectionSettings.pick({ scope: true, sandbox: true }).strip(), source) };
  try {
    const byTarget: [string, Fingerprints][] = [];
    for (const { name, settings } of targetsIn(written)) {
      const servers = serversOf(settings);
      if (servers) byTarget.push([name, (await catalogueOf(servers, config)).fingerprints]);
    }
    return { tools: joinedTools(byTarget) };
  } catch (error) {
    const why = config.credentials.mask(messageOf(error));
    return { unknown: [`the MCP servers could not be compared with the baseline: ${why}`] };
  }
}
