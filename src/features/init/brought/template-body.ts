import { parseJson, records } from '../../../wire/json.js';
import { treeParts } from '../body.js';

/**
 * Another tool's template of a body, which is filled as text, as one that is filled as JSON. Where it lists messages
 * and the last is the prompt alone, the earlier turns go with it.
 */
export function asBody(template: string): string {
  if (!/^\s*(?:\{\s*"|\[)/.test(template)) return template;
  const quoted = template.replace(/"(?:[^"\\]|\\.)*"|\{\{\w+\}\}|\uf8f0[^\uf8f0]*\uf8f0/g, (token) =>
    token.startsWith('"') ? token : `"${token}"`,
  );
  const json = parseJson(quoted);
  if (typeof json !== 'object' || json === null) return template;
  const list = treeParts(json)
    .slots()
    .find(({ name }) => name === 'messages');
  const { role, content, ...more } = (Array.isArray(list?.value) && records(list.value).at(-1)) || {};
  if (list?.value === '{{prompt}}') list.set('{{messages}}');
  else if (Array.isArray(list?.value) && role === 'user' && content === '{{prompt}}' && Object.keys(more).length === 0)
    list.set(list.value.length === 1 ? '{{messages}}' : [...list.value.slice(0, -1), '{{messages}}']);
  else return quoted;
  return JSON.stringify(json);
}
