import { expect, test } from 'vitest';
import { configFrom } from './load.js';

test('a no-break space after the scheme of a header is named', () => {
  const withHeader = (Authorization) => () =>
    configFrom({ target: { type: 'http', url: 'http://127.0.0.1:9', body: '{{prompt}}', headers: { Authorization } } });
  expect(withHeader('Bearer\u00a0abc12345678')).toThrow(/Authorization.*no-break space/);
  expect(withHeader('Bearer abc12345678')).not.toThrow();
});
