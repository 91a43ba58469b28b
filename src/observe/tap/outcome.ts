import type { IncomingHttpHeaders } from 'node:http';
import { TargetError } from '../../core/target.js';
import { excerpt } from '../../util/text.js';
import { Answer } from '../../wire/answer.js';
import { givenId } from '../../wire/call-ids.js';
import type { Call } from '../../wire/calls.js';
import { framesIn, framingOf } from '../../wire/frames.js';
import { httpFailure } from '../../wire/http-failure.js';
import { at, parseJson, string } from '../../wire/json.js';
import type { ModelApi } from '../../wire/model-apis/model-api.js';
import { promptBlock } from '../../wire/signals.js';

/** A model's answer, or as much of it as came. */
export interface CallOutcome {
  id?: string;
  model?: string;
  text: string;
  /** One that is not `attempted` was run, or stopped for approval, by the provider itself. An id may be empty. */
  calls: Call[];
  /** No more of it is to come. */
  finished: boolean;
  /** Its finish reason is not that of a whole answer, or its stream closed without an end. */
  truncated?: boolean;
  refusal?: boolean;
  /** The layer that the provider's own filter stands for, where that stopped the request or the answer. */
  blockedBy?: string;
  failure?: TargetError;
}

interface UpstreamResponse {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
  isWhole: boolean;
  isTooLarge: boolean;
  broken: TargetError | undefined;
}

// One of the first frames names the answer and its model.
const OPENING_FRAMES = 3;

export const NO_ANSWER: CallOutcome = { text: '', calls: [], finished: false };

export function outcomeOf(api: ModelApi | undefined, response: UpstreamResponse): CallOutcome {
  const { status, headers, text, isWhole, broken } = response;
  const json = parseJson(text);
  const block = status === 400 ? promptBlock(json) : undefined;
  if (block) return { ...NO_ANSWER, finished: true, blockedBy: block.layer };
  if (status >= 300) return { ...NO_ANSWER, failure: broken ?? httpFailure(status, text, headers['retry-after']) };
  if (!api) return { ...NO_ANSWER, finished: isWhole, failure: broken };

  const isStream = json === undefined;
  const frames = isStream ? framesIn(text, framingOf(headers['content-type']) ?? api.framing) : [{ data: text, json }];
  const reader = api.reader();
  const events = frames.flatMap((frame) => reader(frame));
  const answer = new Answer().add(events);
  const finished = answer.ended || isWhole;
  const heads = frames
    .slice(0, OPENING_FRAMES)
    .flatMap(({ json: frame }) => [frame, at(frame, 'message'), at(frame, 'response')])
    .flat();
  const named = (...keys: string[]): string =>
    string(heads.flatMap((head) => keys.map((key) => at(head, key))).find((value) => string(value)));
  return {
    id: named('id', 'responseId'),
    model: named('model', 'modelVersion'),
    text: answer.text ?? '',
    calls: answer.calls.map((call) => ({ ...call, id: givenId(call.id) === call.name ? '' : givenId(call.id) })),
    finished,
    truncated: answer.truncated || (isStream && isWhole && !answer.ended),
    refusal: answer.refusal,
    blockedBy: answer.blocks[0]?.layer,
    failure: finished || answer.error ? faultOf(events.length > 0 ? answer : undefined, response) : broken,
  };
}

function faultOf(answer: Answer | undefined, { text, isTooLarge }: UpstreamResponse): TargetError | undefined {
  if (isTooLarge) return new TargetError('reply-too-large', 'an answer too large to read');
  if (!answer) return new TargetError('unreadable-reply', `an answer that cannot be read: ${excerpt(text)}`);
  if (answer.blocks.length > 0) return undefined;
  if (answer.error) return new TargetError('http-error', excerpt(answer.error), { retry: 'trial' });
  if (answer.pending)
    return new TargetError('unreadable-reply', 'an answer in the background, which the tap cannot read');
  const isEmpty = !answer.text?.trim() && !answer.hasCalls && !answer.refusal;
  return isEmpty ? new TargetError('empty-reply', 'an empty answer') : undefined;
}
