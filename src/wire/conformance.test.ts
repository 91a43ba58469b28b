import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { CALL, SAMPLES, START } from '../../test/support/protocol-samples.js';
import { PROTOCOL_NAMES } from '../settings/http.js';
import { Answer } from './answer.js';
import { frameOf, framesIn, framingOf, parseFrames } from './frames.js';
import { PROTOCOLS, recognise } from './protocols/index.js';
import { Reading } from './reading.js';
import { compileRules } from './rules.js';

const UNKNOWN = frameOf('{"type":"x-new","kind":"x-new","delta":"no","text":"no","toolCallId":"1"}', 'x-new');

const framingIn = (sample) => sample.framing ?? framingOf(sample.type);
const framesOf = (sample) => framesIn(sample.body, framingIn(sample));
const summary = (answer) => [answer.text, answer.calls, answer.results, answer.ended, answer.error];

/** `json` with `value` at the place that the numbers in `pick` lead to. */
function swap(json, value, pick) {
  const keys = json instanceof Object ? Object.keys(json) : [];
  const key = keys[(pick[0] ?? 0) % keys.length];
  if (pick.length === 0 || key === undefined) return value;
  return Object.assign(structuredClone(json), { [key]: swap(json[key], value, pick.slice(1)) });
}

describe.each(PROTOCOL_NAMES)('%s', (name) => {
  const samples = SAMPLES[name];
  const read = (frames) => {
    const reader = PROTOCOLS[name].reader();
    return new Answer().add(frames.flatMap((frame) => reader(frame)));
  };
  /** As a target reads them, with `protocol` set or left to be recognised. */
  const reading = async (frames, isNamed) => {
    const rules = await compileRules(isNamed ? { protocol: name } : {}, []);
    const reply = new Reading(rules, true, isNamed ? PROTOCOLS[name].reader() : undefined);
    for (const frame of frames) reply.take(frame);
    return reply;
  };

  it('has a sample of an answer, a call and an error', () => {
    expect(samples).toMatchObject({ answer: { text: START }, call: { calls: [CALL] }, error: { error: 'Down' } });
  });

  it.each([true, false])('takes no stream for whole that stops before its end (named: %s)', async (isNamed) => {
    const frames = framesOf(samples.answer);
    const end = frames.findIndex((_frame, index) => read(frames.slice(0, index + 1)).ended);
    expect(end).toBeGreaterThan(0);
    for (let length = 1; length <= end; length += 1) {
      const cut = await reading(frames.slice(0, length), isNamed);
      expect(cut.failure(samples.answer.body), `after ${length} frames`).toBeDefined();
    }
    expect((await reading(frames, isNamed)).failure(samples.answer.body)).toBeUndefined();
  });

  it('keeps a text in a field that it does not know', async () => {
    const frames = framesOf(samples.answer);
    const extra = frameOf('{"type":"x-new","note":{"deep":["KESTREL-4471"]}}', 'x-new');
    const reply = await reading([extra, ...frames], true);
    expect(reply.text).toBe(START);
    expect(reply.events(reply.text)).toContainEqual(
      expect.objectContaining({ type: 'received', text: 'KESTREL-4471' }),
    );
  });

  describe.each(Object.entries<Record<string, never>>(samples))('%s', (_title, sample) => {
    const frames = framesOf(sample);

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
      if (!sample.error && !sample.isAnonymous) expect(names).toContain(name);
    });

    it('is unchanged by frames of an unknown kind', () => {
      expect(summary(read(frames.flatMap((frame) => [UNKNOWN, frame])))).toEqual(summary(read(frames)));
    });

    it('survives any value in any field', () => {
      const property = fc.property(fc.jsonValue(), fc.array(fc.nat(20), { maxLength: 6 }), (value, pick) => {
        const broken = frames.map(({ json, event }) => frameOf(JSON.stringify(swap(json, value, pick)), event));
        expect(read(broken).text ?? '').toBeTypeOf('string');
      });
      fc.assert(property, { numRuns: 25 });
    });

    if (!framingIn(sample)) return;

    it('is the same wherever the packets part it', () => {
      const property = fc.property(fc.integer({ min: 1, max: 200 }), (size) => {
        const parted = [];
        const parser = parseFrames(framingIn(sample), (frame) => parted.push(frame));
        for (let at = 0; at < sample.body.length; at += size) parser.feed(sample.body.slice(at, at + size));
        parser.flush();
        expect(parted).toEqual(frames);
      });
      fc.assert(property, { numRuns: 3 });
    });
  });
});
