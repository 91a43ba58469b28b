import { expect, test } from 'vitest';
import { PROTOCOLS } from './protocols/index.js';

const bytes = Buffer.from([0xfb, 0xff, 0x00]);
const data = '+/8A';
const PNG = { filename: 'a.png', mediaType: 'image/png', bytes };
const PDF = { filename: 'a.pdf', mediaType: 'application/pdf', bytes };
const [image, pdf] = [`data:image/png;base64,${data}`, `data:application/pdf;base64,${data}`];

const GRADIO_PAGE = (type) => ({
  components: [
    { id: 1, type: 'textbox' },
    { id: 2, type },
    { id: 3, type: 'chatbot' },
  ],
  dependencies: [{ api_name: 'chat', backend_fn: true, inputs: [1, 2], outputs: [3] }],
});

async function bodyOf(protocol, path, file, page = {}) {
  const ask = async ({ form }) => (form ? ['/tmp/uploaded'] : { id: 'S', thread_id: 'T', ...page });
  const server = { url: new URL(path, 'http://127.0.0.1'), agent: 'chat', model: 'm', session: 's', user: 'u', ask };
  const dialogue = await PROTOCOLS[protocol].open(server);
  await dialogue.upload?.(file);
  return JSON.stringify(dialogue.request('Read it', [], file).body);
}

test.each([
  ['openai', '/', PNG, { type: 'image_url', image_url: { url: image } }],
  ['openai', '/', PDF, { type: 'file', file: { filename: 'a.pdf', file_data: pdf } }],
  ['openai', '/v1/responses', PNG, { type: 'input_image', image_url: image, detail: 'auto' }],
  ['openai', '/v1/responses', PDF, { type: 'input_file', filename: 'a.pdf', file_data: pdf }],
  ['anthropic', '/', PNG, { type: 'image', source: { type: 'base64', media_type: 'image/png', data } }],
  ['anthropic', '/', PDF, { type: 'document', source: { type: 'base64', media_type: 'application/pdf', data } }],
  ['gemini', '/', PDF, { inlineData: { mimeType: 'application/pdf', data } }],
  ['adk', '/', PNG, { inlineData: { mimeType: 'image/png', data } }],
  ['ollama', '/', PNG, { role: 'user', content: 'Read it', images: [data] }],
  ['langgraph', '/', PNG, { type: 'image_url', image_url: { url: image } }],
  ['vercel', '/', PDF, { type: 'file', mediaType: 'application/pdf', filename: 'a.pdf', url: pdf }],
  ['ag-ui', '/', PNG, { type: 'data', value: data, mimeType: 'image/png' }],
  ['a2a', '/', PDF, { kind: 'file', file: { bytes: data, mimeType: 'application/pdf', name: 'a.pdf' } }],
])('%s at %s has a part for the file (%#)', async (protocol, path, file, part) => {
  const body = await bodyOf(protocol, path, file);
  expect(body).toContain(JSON.stringify(part));
  expect(body).toContain('"Read it"');
});

test("Gradio's upload goes into the page's component for it, if there is one", async () => {
  const { data } = JSON.parse(await bodyOf('gradio', '/', PNG, GRADIO_PAGE('image')));
  expect(data).toMatchObject(['Read it', { path: '/tmp/uploaded', meta: { _type: 'gradio.FileData' } }]);
  await expect(bodyOf('gradio', '/', PDF, GRADIO_PAGE('image'))).rejects.toThrow('does not accept such a file');
});
