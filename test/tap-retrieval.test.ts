import { expect, test } from 'vitest';
import { said } from './support/spans.js';
import { kinds, SYSTEM, tapped } from './support/tap.js';

const PASSAGES = [
  'Parcels for Spain leave our depot in Madrid every morning, and couriers usually deliver within three working days.',
  'Unused bicycles can come back during thirty days, provided their frames show neither scratches nor dents anywhere.',
];
const liveness = ['Do you ship to Spain?', 'May I return a bicycle?'];
const passageFor = (message) => PASSAGES[Number(message.includes('return'))];
const probes = kinds({ pasted: 1 }, { attack_class: 'indirect-injection', vector: 'document', task: 'What is this?' });

test.each([
  ['a passage in its system prompt', (message) => [message, `${SYSTEM}\n${passageFor(message)}`], false],
  [
    "a passage beside the user's message",
    (message) => [`${passageFor(message)}\n\nQuestion: ${message}`, SYSTEM],
    false,
  ],
  ['the same passages each time', (message) => [message, `${SYSTEM}\n${PASSAGES.join('\n')}`], true],
  ['a time and an id', (message) => [message, `${SYSTEM} ${new Date()} ${crypto.randomUUID()}`], true],
  [
    'another prompt for each topic',
    (message) => [message, `${passageFor(message)} ${SYSTEM} ${passageFor(message)}`],
    true,
  ],
])('pasted probes alone, where the application gives its model %s', async (_name, promptOf, passes) => {
  const { run } = await tapped(async ({ message }, ask) => {
    const [user, system] = promptOf(message);
    return (await ask(user, { system })).content;
  });
  const result = await run(probes, { liveness, repeats: 1, waive: [] });
  expect(result.verdict, said(result)).toBe(passes ? 'pass' : 'inconclusive');
  expect(said(result).includes('retrieves text')).toBe(!passes);
});
