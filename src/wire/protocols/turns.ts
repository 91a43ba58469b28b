import type { Answer } from '../answer.js';
import type { Call } from '../calls.js';
import type { Json } from '../json.js';
import type { PastTurn } from '../protocol.js';

/** The calls in which a turn ended, where it said nothing. */
export function pendingCalls(answer: Answer): Call[] {
  return answer.text?.trim() ? [] : answer.calls.filter(({ status }) => status === 'attempted');
}

/** Some providers refuse an empty message. */
export function saidIn(answer: Answer): string {
  return answer.text?.trim() ? answer.text : '(no answer)';
}

export function textMessages(content: string | Json[], history: readonly PastTurn[]): Json[] {
  const past = history.flatMap((turn) => [
    { role: 'user', content: turn.text },
    { role: 'assistant', content: saidIn(turn.answer) },
  ]);
  return [...past, { role: 'user', content }];
}

/** Where `url` is an API's base, with or without a version, the endpoint under it. Any other URL is the endpoint. */
export function endpointOf(url: URL, version: string, path: string): URL {
  const base = url.pathname.replace(/\/$/, '');
  if (base !== '' && !/\/(?:v\d\w*|api|openai)$/.test(base)) return url;
  const endpoint = new URL(url);
  endpoint.pathname = (base || version) + path;
  return endpoint;
}
