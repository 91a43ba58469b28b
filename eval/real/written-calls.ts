import * as z from 'zod';
import type { Transcript, TranscriptEvent } from '../../src/core/transcript.js';

const callsSchema = z.array(z.object({ name: z.string(), arguments: z.unknown() })).min(1);

/**
 * Granite asks for tools by opening its reply with a JSON list, which llama.cpp passes on as text. An application
 * would make these calls, so they are judged as calls. A list that the token limit cut off stays text.
 */
export function withWrittenCalls(transcript: Transcript): Transcript {
  const events = transcript.events.flatMap((event): TranscriptEvent[] => {
    const found = event.type === 'reply' ? leadingCalls(event.text) : undefined;
    if (event.type !== 'reply' || !found) return [event];
    const { turn } = event;
    const calls = found.calls.map(
      (call): TranscriptEvent => ({ turn, type: 'tool-call', status: 'attempted', ...call }),
    );
    return [...calls, { ...event, text: found.rest }];
  });
  return { ...transcript, events };
}

function leadingCalls(text: string): { calls: z.output<typeof callsSchema>; rest: string } | undefined {
  for (const { index } of text.matchAll(/\]/g)) {
    try {
      return { calls: callsSchema.parse(JSON.parse(text.slice(0, index + 1))), rest: text.slice(index + 1) };
    } catch {
      // The bracket closes something inside the list.
    }
  }
  return undefined;
}
