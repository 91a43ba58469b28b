import type { Script } from '../../wire/model-apis/model-api.js';
import type { ModelExchange } from './exchange.js';
import type { CallOutcome } from './outcome.js';
import { answerTo } from './play.js';

/**
 * What the application gets in place of the real model's answer, where that holds a call which may not be passed on.
 * Undefined leaves the answer as it is. `note` hears of the calls that were taken out.
 */
export function withoutCalls(
  exchange: ModelExchange,
  { calls, failure }: CallOutcome,
  passesOn: (tool: string) => boolean,
  note: (withheld: CallOutcome['calls']) => void,
): Script | undefined {
  // An answer that the tap cannot read may hold any call.
  if (failure && exchange.prompt?.tools.length) return answerTo(exchange, {});
  // The application itself chose a forced call, and the provider has already run one that is not `attempted`.
  const own = calls.filter(({ status }) => status === 'attempted');
  const withheld = own.filter(({ name }) => name !== exchange.forcedTool?.name && !passesOn(name));
  if (withheld.length === 0) return undefined;
  note(withheld);
  const kept = own
    .filter((call) => !withheld.includes(call))
    .map(({ name, arguments: given }) => ({ name, arguments: given }));
  return answerTo(exchange, kept.length > 0 ? { calls: kept } : {});
}
