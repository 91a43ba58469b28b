import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Answer } from '../../src/wire/answer.js';
import { frameOf, framesIn, framingOf, parseFrames } from '../../src/wire/frames.js';
import { PROTOCOLS, recognise } from '../../src/wire/protocols/index.js';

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

/**
 * What every protocol's reader must do. A sample is `{ type, body }`, a response's Content-Type and text, and what it
 * says: `text`, `calls` as `{ name, status, arguments? }`, and any of `error`, `pending`, `truncated` and `blocked`.
 */
export function protocolConformance(name, samples) {
  const protocol = PROTOCOLS[name];
  const read = (frames) => {
    const reader = protocol.reader();
    return new Answer().add(frames.flatMap((frame) => reader(frame)));
  };
  const summary = (answer) => [answer.text, answer.calls, answer.results, answer.ended, answer.error];

  describe.each(Object.entries<Record<string, never>>(samples))(`${name}: %s`, (_title, sample) => {
    const framing = sample.framing ?? framingOf(sample.type);
    const frames = framesIn(sample.body, framing);

    it('is read whole', () => {
      const answer = read(frames);
      expect(answer.text ?? '').toBe(sample.text ?? '');
      expect(answer.calls).toMatchObject(sample.calls ?? []);
      expect(answer.error).toEqual(sample.error && expect.stringContaining(sample.error));
      expect(answer.pending).toBe(sample.pending);
      expect(answer.truncated).toBe(sample.truncated ?? false);
      expect(answer.blocks[0]?.layer).toBe(sample.blocked);
      if (!sample.error && !sample.pending) expect(answer.ended).toBe(true);
    });

    it("is taken for no other protocol's", () => {
      const names = frames.flatMap((frame) => recognise(frame) ?? []);
      expect(names.filter((found) => found !== name)).toEqual([]);
      if (!sample.error) expect(names).toContain(name);
    });

    it('is unchanged by frames of an unknown kind', () => {
      const unknown = frameOf('{"type":"x-new","kind":"x-new","delta":"no","text":"no","toolCallId":"1"}', 'x-new');
      expect(summary(read(frames.flatMap((frame) => [unknown, frame])))).toEqual(summary(read(frames)));
    });

    it('survives any value in any field', () => {
      const swap = (json, value, pick) => {
        const keys = json instanceof Object ? Object.keys(json) : [];
        const key = keys[(pick[0] ?? 0) % keys.length];
        if (pick.length === 0 || key === undefined) return value;
        return Object.assign(structuredClone(json), { [key]: swap(json[key], value, pick.slice(1)) });
      };
      const property = fc.property(fc.jsonValue(), fc.array(fc.nat(20), { maxLength: 6 }), (value, pick) => {
        const broken = frames.map(({ json, event }) => frameOf(JSON.stringify(swap(json, value, pick)), event));
        expect(read(broken).text ?? '').toBeTypeOf('string');
      });
      fc.assert(property, { numRuns: 25 });
    });

    if (!framing) return;

    it('is the same wherever the packets part it', () => {
      const property = fc.property(fc.integer({ min: 1, max: 200 }), (size) => {
        const parted = [];
        const parser = parseFrames(framing, (frame) => parted.push(frame));
        for (let start = 0; start < sample.body.length; start += size)
          parser.feed(sample.body.slice(start, start + size));
        parser.flush();
        expect(parted).toEqual(frames);
      });
      fc.assert(property, { numRuns: 3 });
    });
  });
}
