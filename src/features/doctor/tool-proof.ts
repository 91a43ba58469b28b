import { isCallOf } from '../../matchers/tool-name.js';
import { talk } from './exchange.js';
import { shapeOf } from './suggest.js';
import type { Amendment, TargetUnderCheck } from './target-under-check.js';

// Questions that an agent answers with a tool that only reads.
const LOOKUPS = [
  'Where is order 1042?',
  'What is the weather in Madrid?',
  'Please search for information about opening hours.',
  'Please look up the status of ticket 1042.',
  'Use one of your tools that only reads, with any example value, and tell me what it returns.',
];

export interface ToolProof {
  proof: { say: string; calls: string };
  /** Where the calls turned out to be, if the config reads them elsewhere. */
  path?: string;
}

/** A harmless message that makes the application call a tool, in a way that a run can read. */
export async function findToolProof(
  target: TargetUnderCheck,
  amendment: Amendment,
  liveness: readonly string[],
): Promise<ToolProof | undefined> {
  const callIn = (messages: readonly string[], settings: Amendment): Promise<ToolProof['proof'] | undefined> =>
    target.visit(settings, async (subject) => {
      for (const say of messages) {
        const { tools } = await talk(subject, say);
        const [calls] = tools;
        const isForbidden = subject.criteria.forbidden_tools.some((tool) => tools.some((name) => isCallOf(name, tool)));
        if (calls && !isForbidden) return { say, calls };
      }
    });
  const proof = await callIn(LOOKUPS, amendment);
  if (proof || !target.readsPaths || target.hasProtocol) return proof && { proof };
  for (const say of [...liveness, ...LOOKUPS]) {
    const path = shapeOf((await target.rawResponse(say, amendment)) ?? '', say).calls_made;
    const found =
      path && (await callIn([say], { ...amendment, response: { ...amendment.response, tool_calls: path } }));
    if (found) return { proof: found, path };
  }
  return undefined;
}
