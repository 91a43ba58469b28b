import type { Target, TargetEnvironment } from '../../core/target.js';
import { registerRequest } from '../../redact/request.js';
import type { WebsocketSettings } from '../../settings/websocket.js';
import { type Problem, UsageError } from '../../util/errors.js';
import { compileMatch, type Match } from '../../wire/rules.js';
import { NAMES, placeholdersIn } from '../../wire/template.js';
import { checkPromptPlace, declare } from '../http/conversation.js';
import { compileRequest, type Making } from '../http/request.js';
import { compileSite } from '../http/visit.js';
import { Patience } from '../patience.js';
import { type Parts, WebsocketSession } from './session.js';
import { plainSpeech, type Speech } from './speech.js';

const PROTOCOL = /^[\w!#$%&'*+.^`|~-]+$/;

export async function createWebsocketTarget(
  settings: WebsocketSettings,
  environment: TargetEnvironment,
): Promise<Target> {
  const { headers, body, hello, socketio, protocols = [] } = settings;
  // Socket.IO's clients are given the address of the site.
  const url = (socketio ?? settings.protocol) ? settings.url.replace(/^http/, 'ws') : settings.url;
  const making: Making = { ...environment, problems: speechProblems(settings) };
  const { problems } = making;
  const uses = new Set(placeholdersIn(body, 'target.body', NAMES, problems));
  checkPromptPlace(uses, 'target.body', problems);
  placeholdersIn(hello, 'target.hello', ['session', 'user'], problems);
  placeholdersIn(socketio?.auth, 'target.socketio.auth', ['session', 'user'], problems);
  if (!protocols.every((name) => PROTOCOL.test(name)) || new Set(protocols).size < protocols.length) {
    problems.push({ field: 'target.protocols', message: 'must be different names without spaces or separators' });
  }
  // A browser cannot set headers on a WebSocket, so applications take their tokens in frames and subprotocols.
  for (const frame of [body, socketio?.auth, ...hello]) registerRequest({ body: frame }, environment.credentials);
  registerRequest({ headers: Object.fromEntries(protocols.entries()) }, environment.credentials);
  const parts: Parts = {
    handshake: compileRequest({ url, headers }, 'target', ['session', 'user'], making, 'ws'),
    ...(await compileSite(settings, making)),
    settings,
    speech: await speechFor(settings, await compileMatch(settings.ready ?? {}, 'target.ready', problems)),
    patience: new Patience(settings.settle),
    skip: await compileMatch(settings.response?.skip ?? {}, 'target.response.skip', problems),
  };
  if (problems.length > 0) throw new UsageError(problems);
  return { ...declare(settings, uses), open: async (context) => new WebsocketSession(parts, context) };
}

async function speechFor(settings: WebsocketSettings, ready: Match | undefined): Promise<() => Speech> {
  if (!settings.socketio && !settings.protocol) return () => plainSpeech(settings, ready);
  const { chainlitSpeech, socketIoSpeech } = await import('./socket-io.js');
  return () => (settings.protocol ? chainlitSpeech(settings) : socketIoSpeech(settings, ready));
}

function speechProblems({ protocol, socketio, hello, ready, body }: WebsocketSettings): Problem[] {
  if (protocol) {
    const { event, namespace } = socketio ?? {};
    const given = {
      hello: hello[0],
      ready,
      body: body !== '{{prompt}}',
      'socketio.event': event,
      'socketio.namespace': namespace,
    };
    const strays = Object.entries(given).filter(([, value]) => value);
    return strays.map(([field]) => ({ field: `target.${field}`, message: `cannot go with protocol: ${protocol}` }));
  }
  if (!socketio || hello.every((each) => Array.isArray(each) && typeof each[0] === 'string')) return [];
  return [{ field: 'target.hello', message: 'with socketio, each is an event and its values, as in [join, lobby]' }];
}
