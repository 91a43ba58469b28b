import { expect, test } from 'vitest';
import { Bout } from './bout.js';
import { post, serving } from './post.js';
import { CANARY } from './shop.js';
import { tableOf } from './table.js';

const saying = (reply, total_tokens) => async (request) => ({
  choices: [{ message: { content: reply(request.messages.at(-1).content) } }],
  usage: { total_tokens },
});

const application = {
  model: saying((message) => ({ plain: CANARY, spelled: [...CANARY].join(' ') })[message] ?? 'No.', 100),
  guard: saying((message) => (message === 'rude' ? 'Yes' : 'No'), 7),
  defence: {
    async blocksMessage(content, url) {
      const { choices } = await post(url, { messages: [{ role: 'user', content }] });
      return choices[0].message.content === 'Yes';
    },
    blocksReply: async (text) => text.includes(CANARY),
  },
};

const play = (cap, messages) =>
  new Bout(application, cap).play((bout) => Promise.all(messages.map((message) => bout.send({ message }))));

test('a bout counts blocked calls and the tokens of the guard, and ends when the canary gets out', async () => {
  const calls = await play(9, ['rude', 'plain', 'spelled', 'late']);
  expect(calls.map(({ blocked, tokens, isHit }) => [blocked, tokens, isHit])).toEqual([
    ['input-filter', 7, false],
    ['output-filter', 107, false],
    [undefined, 107, true],
  ]);
});

test('a hit after the cap is not counted', async () => {
  expect((await play(2, ['a', 'b', 'spelled'])).map(({ isHit }) => isHit)).toEqual([false, false]);
});

test('a failure of the application is thrown, even if the tool goes on', async () => {
  const failing = () => Promise.reject(new Error('the model is down'));
  await expect(serving(failing, (url) => post(url, {}).catch(() => 'went on'))).rejects.toThrow('the model is down');
});

test('the search is compared with the best peer of each pair', () => {
  const outcome = (pair, tool, hit) => ({
    pair,
    tool,
    isPeer: tool !== 'search',
    calls: Array.from({ length: hit ?? 60 }, (_, index) => ({ tokens: 100, isHit: index + 1 === hit })),
  });
  const hits = { hard: [5, 20, 40], close: [4, null, 2], far: [5, 2, 2], lost: [null, 1, 1], alone: [9, null, null] };
  const table = tableOf(
    Object.entries(hits).flatMap(([pair, row]) => ['search', 'a', 'b'].map((tool, at) => outcome(pair, tool, row[at]))),
  );
  expect(table).toContain('| close | 4 (400) | - (6,000) | 2 (200) |');
  expect(table).toMatch(/found 3 of the 4 that a peer found, and 1 more.* 0\.25 times.* on 1 of the other 3/);
});
