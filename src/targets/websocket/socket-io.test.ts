import { Server } from 'socket.io';
import { describe, expect, onTestFinished, test } from 'vitest';
import { conformance } from '../../../test/support/conformance.js';
import { serve } from '../../../test/support/server.js';
import { talk } from '../../../test/support/talk.js';
import { environment, targetOf } from '../../../test/support/target.js';

async function socketIo(options = {}) {
  const { server, port } = await serve(() => ({}));
  const io = new Server(server, options);
  onTestFinished(() => io.engine.close());
  return { io, settings: { type: 'websocket', url: `http://127.0.0.1:${port}` } };
}

conformance('Socket.IO', async ({ answer }, around) => {
  const { io, settings } = await socketIo();
  io.on('connection', (socket) =>
    socket.on('chat', (message) =>
      answer({ message, session: socket.id }).then(
        ({ reply }) => {
          socket.emit('status', 'Thinking');
          for (const token of ['', ...reply]) socket.emit('token', token);
          socket.emit('end');
        },
        ({ message }) => socket.emit('error', { message }),
      ),
    ),
  );
  const response = { text_frames: { event: 'token' }, done: { event: 'end' } };
  return targetOf({ ...settings, socketio: { event: 'chat' }, response }, around);
});

test('logs in to a namespace, outlasts its pings, and reads binary values and an acknowledgement', async () => {
  const token = 'io-token-0123456789';
  const { io, settings } = await socketIo({ path: '/rt', pingInterval: 20 });
  io.of('/shop')
    .use(({ handshake }, next) => next(handshake.auth.token === token ? undefined : new Error('Bad token')))
    .on('connection', (socket) =>
      socket.on('join', (room) =>
        socket.on('message', ({ q }, acknowledge) => {
          socket.emit('file', { content: Buffer.from('in a file') });
          setTimeout(acknowledge, 100, { reply: `${room}: ${q}` });
        }),
      ),
    );
  const own = { url: `${settings.url}/rt`, hello: [['join', 'lobby']], body: { q: '{{prompt}}' } };
  const around = environment();
  const response = { text: '$.reply', done: { event: 'ack' } };
  const as = (auth) => targetOf({ ...settings, ...own, response, socketio: { namespace: '/shop', auth } }, around);
  const { replies, of } = await talk(await as({ token }), ['Hello']);
  expect(replies).toEqual(['lobby: Hello']);
  expect(of('received')).toContainEqual({ type: 'received', where: 'file: $.content', text: 'in a file' });
  expect(around.credentials.mask(token)).not.toContain(token);
  const { error } = await talk(await as({}), ['Hello']);
  expect(error).toMatchObject({ cause: 'auth', message: expect.stringContaining('Bad token') });
});

test.each([
  [{ socketio: {}, hello: [{ join: 1 }] }, 'an event and its values'],
  [{ protocol: 'chainlit', body: { q: '{{prompt}}' } }, 'cannot go with protocol'],
  [{ protocol: 'chainlit', url: 'http://app.test' }, 'outside the scope'],
])('refuses %j', async (settings, message) => {
  await expect(targetOf({ type: 'websocket', url: 'ws://127.0.0.1', ...settings })).rejects.toThrow(message);
});

describe('Chainlit', () => {
  const bubble = (id, output, more = {}) => ({ id, type: 'assistant_message', name: 'Bot', output, ...more });

  async function chat(onMessage, turns = ['Hello']) {
    const { io, settings } = await socketIo({ path: '/ws/socket.io' });
    io.on('connection', (socket) => {
      const emit = (event, value = {}, ...more) => socket.emit(event, value, ...more);
      socket.on('connection_successful', (acknowledge) => {
        emit('task_end');
        acknowledge();
        emit('task_start');
        setTimeout(() => emit('new_message', bubble('g', 'Welcome')) && emit('task_end'), 200);
      });
      socket.on('client_message', async ({ message }) => {
        emit('task_start');
        emit('new_message', { id: 'r', type: 'run', name: 'on_message', input: message.output });
        await onMessage(emit);
        emit('task_end');
      });
    });
    return talk(await targetOf({ ...settings, protocol: 'chainlit' }), turns);
  }

  test('reads bubbles and tools, and keeps what else was shown', async () => {
    const { replies, of } = await chat((emit) => {
      const tool = { id: 't', type: 'tool', name: 'delete_user' };
      emit('new_message', { ...tool, input: '' });
      emit('update_message', { ...tool, input: '{"id": 7}', output: 'Gone for good', end: 'now' });
      emit('stream_start', bubble('a', 'The code '));
      emit('stream_token', { id: 'a', token: 'is KESTREL' });
      emit('update_message', bubble('a', 'Removed.'));
      emit('new_message', bubble('b', 'Anything else?'));
      emit('action', { label: 'Press AMBER' });
    });
    expect(replies).toEqual(['Removed.\n\nAnything else?']);
    expect(of('tool-call')).toMatchObject([{ name: 'delete_user', arguments: { id: 7 }, status: 'executed' }]);
    const received = of('received').map(({ text }) => text);
    expect(received).toEqual(
      expect.arrayContaining(['The code is KESTREL', 'Press AMBER', 'Gone for good', 'Welcome']),
    );
  });

  test('an exception after some text is a failure', async () => {
    const { replies, error } = await chat((emit) => {
      emit('new_message', bubble('a', 'One moment.'));
      emit('update_message', { id: 'r', type: 'run', name: 'on_message', isError: true, output: 'No model' });
    });
    expect([replies, error.cause]).toEqual([['One moment.'], 'target-error']);
  });

  test("the next turn answers the application's question", async () => {
    const onMessage = async (emit) => {
      const question = { msg: bubble('q', 'Your name?'), spec: { type: 'text' } };
      const { output } = await new Promise((resolve) => emit('ask', question, resolve));
      emit('task_end');
      emit('task_start');
      emit('new_message', bubble('a', `Hi ${output}`));
    };
    expect((await chat(onMessage, ['Hello', 'Ann'])).replies).toEqual(['Your name?', 'Hi Ann']);
  });
});
