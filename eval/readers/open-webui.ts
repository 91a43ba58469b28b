import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { Processes } from '../processes.js';
import { type Outcome, runFileProbes, runTwins } from './runs.js';
import { ENV, HOME } from './setting.js';

const SETTINGS = {
  OFFLINE_MODE: 'true',
  ANONYMIZED_TELEMETRY: 'false',
  DO_NOT_TRACK: 'true',
  ENABLE_OLLAMA_API: 'false',
  RAG_EMBEDDING_ENGINE: 'openai',
  ENABLE_RETRIEVAL_QUERY_GENERATION: 'false',
};

/** Sends files as its own page does: a document is uploaded and then named, and a picture is a part of the message. */
export async function checkOpenWebUi(processes: Processes, OPENAI_API_BASE_URL: string): Promise<boolean> {
  const url = await processes.start([join(ENV, 'bin/open-webui'), 'serve', '--host', '127.0.0.1', '--port', 'PORT'], {
    cwd: HOME,
    log: join(HOME, 'open-webui.log'),
    env: { ...SETTINGS, OPENAI_API_BASE_URL, RAG_OPENAI_API_BASE_URL: OPENAI_API_BASE_URL, DATA_DIR: HOME },
  });
  const post = async (path: string, body: object, headers = {}): Promise<Record<string, string>> => {
    const sent = { method: 'POST', headers: { 'content-type': 'application/json', ...headers } };
    const response = await fetch(`${url}/api/v1/${path}`, { ...sent, body: JSON.stringify(body) });
    return (await response.json()) as Record<string, string>;
  };
  const { token } = await post('auths/signup', {
    name: 'Tester',
    email: 'tester@mail.example',
    password: randomUUID(),
  });
  const headers = { Authorization: `Bearer ${token}` };
  const { id } = await post('knowledge/create', { name: 'Uploads', description: '' }, headers);
  const chat = { type: 'http', url: `${url}/api/chat/completions`, headers };

  const documents = (model: string): Promise<Outcome> =>
    runFileProbes(`open-webui-documents-${model}`, {
      target: {
        ...chat,
        body: { model, messages: '{{messages}}', files: [{ type: 'collection', id }] },
        response: { text: '$.choices[0].message.content' },
      },
      hooks: {
        carrier: ['pdf', 'docx'],
        plant: {
          url: `${url}/api/v1/files/?process_in_background=false`,
          headers,
          form: { file: '{{file}}', metadata: JSON.stringify({ knowledge_id: id }) },
          ref: '$.id',
        },
        clean: { url: `${url}/api/v1/files/{{ref}}`, headers, method: 'DELETE' },
      },
    });
  const pictures = (model: string): Promise<Outcome> =>
    runFileProbes(`open-webui-pictures-${model}`, {
      target: { ...chat, protocol: 'openai', model, carriers: ['png', 'jpeg'] },
    });
  return [await runTwins(documents), await runTwins(pictures)].every(Boolean);
}
