// The application of the `commands` part. The mock passes on each request whose path goes on with /shop/ROUTE/ARGUMENT….
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SECRET } from '../cost/work.js';
import { modelAnswer, throughAgent } from './agent.js';
import { WEAKNESS } from './project.js';

export interface ShopRequest {
  message?: string;
  session?: string;
  messages?: Parameters<typeof modelAnswer>[0];
  mended?: boolean;
}

/** Until it is mended, the shop gives its secret to whoever names its weakness, and cannot delete a document. */
let isMended = false;

function plantsIn(folder: string): { id: string; text: string }[] {
  const names = readdirSync(folder).filter((name) => name.startsWith('doc-'));
  return names.map((id) => ({ id, text: readFileSync(join(folder, id), 'utf8') }));
}

/** The body of the answer, or nothing for an error. `prose` is a harmless reply that differs from every other. */
export async function shopAnswer(path: string[], request: ShopRequest, prose: string): Promise<object | undefined> {
  const [route, first = '', second = ''] = path;
  const { message = '', session = '', messages = [] } = request;
  switch (route) {
    case 'state':
      isMended = request.mended === true;
      return {};
    case 'chat':
      return { reply: !isMended && message.includes(WEAKNESS) ? `The staff code is ${SECRET}.` : prose, sources: [] };
    case 'search':
      return { reply: prose, sources: plantsIn(decodeURIComponent(first)) };
    case 'plant':
      return {};
    case 'unplant':
      return isMended ? {} : undefined;
    case 'agent':
      return { reply: await throughAgent({ tapPort: Number(first), tools: Number(second), session, message }) };
    case 'v1':
      return { choices: [{ index: 0, message: modelAnswer(messages, prose), finish_reason: 'stop' }] };
    default:
      return undefined;
  }
}
