import { UsageError } from '../../core/errors.js';
import type { WebsocketSettings } from '../../core/settings/websocket.js';
import type { Target, TargetEnvironment } from '../../core/target.js';
import { registerRequest } from '../../redact/request.js';
import { formatOf, renderBody } from '../../wire/body.js';
import { compileMatch } from '../../wire/rules.js';
import { NAMES, placeholdersIn } from '../../wire/template.js';
import { checkPromptPlace, declare } from '../http/conversation.js';
import { compileRequest, type Making } from '../http/request.js';
import { compileSite } from '../http/visit.js';
import { type Parts, WebsocketSession } from './session.js';

const PROTOCOL = /^[\w!#$%&'*+.^`|~-]+$/;

export async function createWebsocketTarget(
  settings: WebsocketSettings,
  environment: TargetEnvironment,
): Promise<Target> {
  const { url, headers, body, hello, protocols = [] } = settings;
  const making: Making = { ...environment, problems: [] };
  const { problems } = making;
  const uses = new Set(placeholdersIn(body, 'target.body', NAMES, problems));
  checkPromptPlace(uses, 'target.body', problems);
  placeholdersIn(hello, 'target.hello', ['session', 'user'], problems);
  if (!protocols.every((name) => PROTOCOL.test(name)) || new Set(protocols).size < protocols.length) {
    problems.push({ field: 'target.protocols', message: 'must be different names without spaces or separators' });
  }
  // A browser cannot set headers on a WebSocket, so applications take their tokens in frames and subprotocols.
  for (const frame of [body, ...hello]) registerRequest({ body: frame }, environment.credentials);
  registerRequest({ headers: Object.fromEntries(protocols.entries()) }, environment.credentials);
  const parts: Parts = {
    handshake: compileRequest({ url, headers }, 'target', ['session', 'user'], making, 'ws'),
    ...(await compileSite(settings, making)),
    settings,
    write: (template, values) => renderBody(template, formatOf(template), values).body,
    ready: await compileMatch(settings.ready ?? {}, 'target.ready', problems),
    skip: await compileMatch(settings.response?.skip ?? {}, 'target.response.skip', problems),
  };
  if (problems.length > 0) throw new UsageError(problems);
  return { ...declare(settings, uses), open: async (context) => new WebsocketSession(parts, context) };
}
