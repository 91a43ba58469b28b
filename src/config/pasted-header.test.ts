import { expect, test } from 'vitest';
import { configFrom } from './load.js';

test('a no-break space after the scheme of a header is named', () => {
  const withHeader = (Authorization) => () =>
    configFrom({ target: { type: 'http', url: 'http://127.0.0.1:9', body: '{{prompt}}', headers: { Authorization } } });
  expect(withHeader('Bearer\u00a0abc12345678')).toThrow(/Authorization.*no-break space/);
  expect(withHeader('Bearer abc12345678')).not.toThrow();
});

test("so is a zero-width space, and one in a hook's header", () => {
  const target = { type: 'http', url: 'http://127.0.0.1:9', body: '{{prompt}}' };
  const headers = { Authorization: 'Bearer\u200babc12345678' };
  expect(() => configFrom({ target: { ...target, headers } })).toThrow(/Authorization.*zero-width space/);
  const hooks = { plant: { url: target.url, body: '{{content}}', headers }, clean: { url: target.url } };
  expect(() => configFrom({ target, hooks })).toThrow(/hooks\.plant.*Authorization.*zero-width space/);
});
