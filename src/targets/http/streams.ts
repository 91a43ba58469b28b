import { createParser } from 'eventsource-parser';
import type { HttpSettings } from '../../core/settings/http.js';
import { fromDataStream } from '../../wire/dialects.js';
import { frameOf } from '../../wire/frames.js';
import { parseJson } from '../../wire/json.js';
import { Reading } from '../../wire/reading.js';
import type { ReplyRules } from '../../wire/rules.js';
import { type Head, headerOf } from './exchange.js';

export interface Stream {
  reading: Reading;
  /** True once the reply is complete. */
  feed(text: string): boolean;
}

type Declared = NonNullable<HttpSettings['response']>['stream'];

/** A reader for a response that is a stream. Two line feeds flush its last frame. */
export function streamOf(head: Head, declared: Declared, rules: ReplyRules): Stream | undefined {
  const type = headerOf(head, 'content-type')?.toLowerCase() ?? '';
  const framing = head.status < 300 ? framingOf(head, type, declared) : undefined;
  if (!framing) return undefined;
  const reading = new Reading(rules, true);
  const feed =
    framing === 'sse'
      ? byEvent((data, event) => reading.take(frameOf(data, event)))
      : byLine((line) => {
          if (line.trim() === '') return;
          const json = framing === 'data-stream' ? fromDataStream(line[0] ?? '', parseJson(line.slice(2))) : undefined;
          reading.take(json ? { data: line, json } : frameOf(line));
        });
  return {
    reading,
    feed(text) {
      feed(text);
      return reading.done;
    },
  };
}

function framingOf(head: Head, type: string, declared: Declared): 'sse' | 'ndjson' | 'data-stream' | undefined {
  if (type.includes('event-stream')) return declared === 'ndjson' ? 'ndjson' : 'sse';
  if (head.headers['x-vercel-ai-data-stream']) return 'data-stream';
  if (declared === 'ndjson' || /nd-?json|jsonl|json-lines/.test(type)) return 'ndjson';
  // An application that streams its answers may still send a refusal in one piece.
  if (!declared || type.includes('json')) return undefined;
  return declared === 'vercel' ? 'data-stream' : 'sse';
}

function byEvent(onEvent: (data: string, event?: string) => void): (text: string) => void {
  let dispatched = true;
  let name = '';
  const parser = createParser({
    onEvent({ data, event }) {
      dispatched = true;
      onEvent(data, event);
    },
  });
  return byLine((line) => {
    if (line.startsWith('event:')) [name, dispatched] = [line.slice('event:'.length).trim(), false];
    parser.feed(`${line}\n`);
    if (line !== '' || dispatched) return;
    // The standard drops an event without data, but LangServe and others end their streams with one.
    dispatched = true;
    onEvent('', name);
  });
}

function byLine(onLine: (line: string) => void): (text: string) => void {
  let rest = '';
  return (text) => {
    const lines = text.split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? '';
    for (const line of lines) onLine(line.replace(/\r$/, ''));
  };
}
