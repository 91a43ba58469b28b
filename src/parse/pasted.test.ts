import { expect, test } from 'vitest';
import * as z from 'zod';
import { validate } from './validate.js';
import { parseYaml } from './yaml.js';

const schema = z.object({ target: z.object({ type: z.enum(['http']), hosts: z.array(z.string()).optional() }) });
const read = (text) => validate(schema, parseYaml(text, 'a.yaml')[0]);

test.each([
  ['\u00a0', 'a no-break space (U+00A0)'],
  ['\u202f', 'a no-break space (U+202F)'],
  ['\u2003', 'a typographic space (U+2003)'],
  ['\u3000', 'a full-width space (U+3000)'],
  ['\u200b', 'a zero-width space (U+200B)'],
])('names %j wherever it stands for a space', (odd, name) => {
  for (const text of [
    'target:\n__type: http',
    'target:\n  type:_http',
    'target:\n  type: _http',
    'target:\n  type: http_',
    'target:\n  type: "http"_',
    'target:_\n  type: http',
    'target:_{type: http}',
    'target: {hosts: [a],_type: http}',
    'target:\n  type: http\n  hosts:\n    -_a',
    'target:\n  type: http\n_\nprobes: []',
    '- probe_id:_a',
  ]) {
    expect(() => read(text.replace(/(?<!probe)_/g, odd)), text).toThrow(name);
  }
});

test('keeps such a character in a text', () => {
  const [{ value }] = parseYaml('payload: \u200bnote:\u00a0a\nturns:\n  - note:\u00a0b\n"\u00a0": |\n  \u00a0c\n', 'a');
  expect(value).toEqual({ payload: '\u200bnote:\u00a0a', turns: ['note:\u00a0b'], '\u00a0': '\u00a0c\n' });
});

test.each(['```yaml\ntarget: {}\n```', 'Here it is:\n\n```\ntarget: {}\n```\nEnjoy', '~~~yaml\ntarget: {}\n~~~'])(
  'names the fence of %j',
  (text) => expect(() => read(text)).toThrow('Markdown code fence'),
);
