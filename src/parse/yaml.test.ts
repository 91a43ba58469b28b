import { expect, test } from 'vitest';
import { parseYaml } from './yaml.js';

test.each(['\n', '\r\n', '\r'])('lines may end in %j', (end) => {
  const [document] = parseYaml(['a:', '  b: 1', 'c: 2', ''].join(end), 'a.yaml');
  expect([document.value, document.lineOf(['c'])]).toEqual([{ a: { b: 1 }, c: 2 }, 3]);
});

test.each([
  ['```yaml\na:\n  b: 1\n```\n', /^a.yaml:1: is a Markdown code fence/],
  ['a:\n  b:\u00a0x\n  c: 1\n', /^a.yaml:2: has a no-break space/],
  ['a:\n\tb: 1\n\tc: 2\n', /^a.yaml:2: is indented with a tab.*(?:\na.yaml:\d: Tabs are not allowed as indentation)+$/],
])('the cause of syntax errors is named first: %j', (text, message) => {
  expect(() => parseYaml(text, 'a.yaml')).toThrow(message);
});
