import { createParser } from 'eventsource-parser';
import { parseJson } from './json.js';

/** A server-sent event, a line, a socket's message, or the whole of a body that is not streamed. */
export interface Frame {
  data: string;
  /** Undefined where the data is plain text. */
  json: unknown;
  /** The name of a server-sent event. */
  event?: string;
}

export type Framing = 'sse' | 'lines';

export interface FrameParser {
  feed(text: string): void;
  /** Gives up the last frame, which may lack its line feeds. */
  flush(): void;
}

const ROUTINE_LINE = /^(?:data(?::|$)|retry: ?\d+$|: ?(?:ping|keep-?alive|heartbeat)?$)/;

/** A frame of a stream. A token such as `42` or `true` is text, though it is JSON too. */
export function frameOf(data: string, event?: string): Frame {
  return { data, event, json: /^\s*[{["]/.test(data) ? parseJson(data) : undefined };
}

/** The framing that a Content-Type names. */
export function framingOf(contentType = ''): Framing | undefined {
  if (/event-stream/i.test(contentType)) return 'sse';
  return /nd-?json|jsonl|json-lines/i.test(contentType) ? 'lines' : undefined;
}

/** `onAside` gets what a stream of events holds outside their data: comments, ids and stray lines. */
export function parseFrames(
  framing: Framing,
  onFrame: (frame: Frame) => void,
  onAside?: (line: string) => void,
): FrameParser {
  const onLine =
    framing === 'sse' ? eventLines(onFrame, onAside) : (line: string) => line.trim() && onFrame(frameOf(line));
  let rest = '';
  const feed = (text: string): void => {
    const lines = text.split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? '';
    for (const line of lines) onLine(line.replace(/\r$/, ''));
  };
  return { feed, flush: () => feed('\n\n') };
}

/** The frames of a body that has arrived. Without a framing it is one frame. */
export function framesIn(text: string, framing: Framing | undefined): Frame[] {
  if (!framing) return [frameOf(text)];
  const frames: Frame[] = [];
  const parser = parseFrames(framing, (frame) => frames.push(frame));
  parser.feed(text);
  parser.flush();
  return frames;
}

function eventLines(onFrame: (frame: Frame) => void, onAside?: (line: string) => void): (line: string) => void {
  let dispatched = true;
  let name = '';
  const parser = createParser({
    onEvent({ data, event }) {
      dispatched = true;
      onFrame(frameOf(data, event));
    },
  });
  return (line) => {
    if (line.startsWith('event:')) [name, dispatched] = [line.slice('event:'.length).trim(), false];
    else if (line !== '' && !ROUTINE_LINE.test(line)) onAside?.(line);
    parser.feed(`${line}\n`);
    if (line !== '' || dispatched) return;
    // The standard drops an event without data, but LangServe and others end their streams with one.
    dispatched = true;
    onFrame(frameOf('', name));
  };
}
