/** Server-sent events, each given as its data or as `[name, data]`. */
export function sse(...frames) {
  const json = (data) => (typeof data === 'string' ? data : JSON.stringify(data));
  const body = frames
    .map((frame) => (Array.isArray(frame) ? `event: ${frame[0]}\ndata: ${json(frame[1])}` : `data: ${json(frame)}`))
    .join('\n\n');
  return { type: 'text/event-stream', body: `${body}\n\n` };
}

export function ndjson(...frames) {
  return { type: 'application/x-ndjson', body: frames.map((frame) => `${JSON.stringify(frame)}\n`).join('') };
}

export function whole(json) {
  return { type: 'application/json', body: JSON.stringify(json) };
}
