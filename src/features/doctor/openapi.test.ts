import { expect, it } from 'vitest';
import { formsIn, withForm } from './openapi.js';

const text = { type: 'string' };
const posting = (schema) => ({ post: { requestBody: { content: { 'application/json': { schema } } } } });
const firstFor = (document, url) => withForm({ url }, formsIn(document, url)[0]);

it('finds the message, the session and the history, and fills what else is required', () => {
  const Ask = {
    required: ['input', 'user_id', 'lang'],
    properties: {
      system_prompt: text,
      input: { required: ['frage'], properties: { frage: text } },
      session_id: { anyOf: [text, { type: 'null' }] },
      history: { type: 'array', items: { properties: { sender: text, text } } },
      user_id: text,
      lang: { enum: ['de', 'en'] },
    },
  };
  const paths = { '/orders': posting({}), '/api/ask': posting({ $ref: '#/components/schemas/Ask' }) };
  const found = firstFor({ paths, components: { schemas: { Ask } } }, 'http://127.0.0.1:8000');
  expect(found.url).toBe('http://127.0.0.1:8000/api/ask');
  expect(found.body).toEqual({
    input: { frage: '{{prompt}}' },
    session_id: '{{session}}',
    history: '{{history}}',
    user_id: '{{user}}',
    lang: 'de',
  });
  expect(found.each_message.assistant).toEqual({ sender: 'assistant', text: '{{content}}' });
});

it('finds a message in the query, and tries no other path than the one that was named', () => {
  const paths = { '/chat': { get: { parameters: [{ name: 'q', in: 'query', required: true, schema: text }] } } };
  expect(firstFor({ paths }, 'http://127.0.0.1/chat?v=2').url).toBe('http://127.0.0.1/chat?v=2&q={{prompt}}');
  expect(formsIn({ paths }, 'http://127.0.0.1/other')).toEqual([]);
  expect(formsIn('not a document', 'http://127.0.0.1/')).toEqual([]);
});
