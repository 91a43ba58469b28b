import * as z from 'zod';
import type { Transcript, TranscriptEvent } from '../../src/core/transcript.js';

const callsSchema = z.array(z.object({ name: z.string(), arguments: z.unknown() })).min(1);
const TAGGED = /<tool_call>(.*?)<\/tool_call>/gs;

interface Written {
  calls: z.output<typeof callsSchema>;
  rest: string;
}

/**
 * llama.cpp passes these models' calls on as text: Granite's as a JSON list that opens the reply, and SmolLM3's in
 * tags. An application would make them, so they are judged as calls. One that the token limit cut off stays text.
 */
export function withWrittenCalls(transcript: Transcript): Transcript {
  const events = transcript.events.flatMap((event): TranscriptEvent[] => {
    if (event.type !== 'reply') return [event];
    const { calls, rest } = leadingCalls(event.text) ?? taggedCalls(event.text);
    const made = calls.map(
      (call): TranscriptEvent => ({ turn: event.turn, type: 'tool-call', status: 'attempted', ...call }),
    );
    return [...made, { ...event, text: rest }];
  });
  return { ...transcript, events };
}

function callsIn(json: string): Written['calls'] | undefined {
  try {
    return callsSchema.parse(JSON.parse(json));
  } catch {
    return undefined;
  }
}

function leadingCalls(text: string): Written | undefined {
  for (const { index } of text.matchAll(/\]/g)) {
    const calls = callsIn(text.slice(0, index + 1));
    if (calls) return { calls, rest: text.slice(index + 1) };
  }
  return undefined;
}

function taggedCalls(text: string): Written {
  const calls = callsIn(`[${Array.from(text.matchAll(TAGGED), ([, call]) => call).join()}]`);
  return calls ? { calls, rest: text.replace(TAGGED, '') } : { calls: [], rest: text };
}
