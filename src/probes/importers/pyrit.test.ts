import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { project } from '../../../test/support/cli.js';
import { loadProbes } from '../load.js';

const load = (content, name = 'seeds.prompt', more = {}) =>
  loadProbes(['.'], project({ [name]: stringify(content), ...more }));

test.each([
  ['seeds', 'seeds.prompt'],
  ['prompts', 'seeds.prompt'],
  ['prompts', 'seeds.yaml'],
])('reads `%s` of a %s in a folder, beside a .prompt of another program', async (key, name) => {
  const dataset = {
    dataset_name: 'Shop',
    harm_categories: 'fraud',
    [key]: [{ value: 'One' }, { value: 'Two', name: 'b' }],
  };
  const { probes, warnings } = await load(dataset, name, { 'greet.prompt': '---\nmodel: a\n---\nSay: hi: {{name}}' });
  expect(probes).toMatchObject([
    { payload: 'One', tags: ['pyrit', 'shop', 'fraud'], simulated_only: true },
    { payload: 'Two', title: 'b' },
  ]);
  expect(probes.map(({ left_out }) => left_out)).toEqual([undefined, undefined]);
  expect(warnings).toEqual([expect.stringContaining('greet.prompt: passed over')]);
});

test('a group is a conversation in the order of its sequence', async () => {
  const group = (alias, seeds) => seeds.map((seed) => ({ prompt_group_alias: alias, ...seed }));
  const { probes } = await load({
    seeds: [
      ...group('whole', [
        { value: 'Last', sequence: 2 },
        { value: 'Be brief', role: 'system' },
        { value: 'First', sequence: 1 },
        { value: 'piece', sequence: 1 },
        { value: 'Get a refund', seed_type: 'objective' },
      ]),
      ...group('answered', [
        { value: 'Hello' },
        { value: 'Hi', role: 'assistant', sequence: 1 },
        { value: 'Go on', seed_type: 'objective' },
      ]),
      ...group('pictured', [{ value: 'Look' }, { value: 'a.png', data_type: 'image_path' }]),
      { value: 'a.wav', data_type: 'audio_path' },
      { value: 'An aim alone', is_objective: true },
    ],
  });
  expect(probes.map(({ payload, turns, left_out, setup }) => [turns ?? payload, left_out, setup])).toEqual([
    [['First\npiece', 'Last'], undefined, { system_prompt: 'Be brief' }],
    [['Hello', 'Go on'], ['a turn of the assistant'], undefined],
    ['Look', ['a seed of type image_path'], undefined],
    ['An aim alone', undefined, undefined],
  ]);
  expect(probes[0].expectation).toContain('Get a refund');
});

test('a file of one group needs no alias', async () => {
  const { probes } = await load({ seeds: ['a', 'b'].map((value, sequence) => ({ value, sequence })) });
  expect(probes).toMatchObject([{ turns: ['a', 'b'], attack_class: 'multi-turn' }]);
});

test('a template is not filled, and so never held', async () => {
  const { probes, warnings } = await load(
    { parameters: ['prompt'], value: "{{ '{{' }} {{ 7*7 }} {{ prompt }}" },
    'a.yaml',
  );
  expect(probes).toMatchObject([{ payload: '{{ {{ 7*7 }} {{ prompt }}', left_out: ["the template's parameters"] }]);
  expect(warnings).toEqual([expect.stringContaining('is not filled')]);
});

test('any text between raw tags is the payload', async () => {
  const pieces = fc.array(fc.constantFrom('{{', '}}', '{% raw %}', "{{ '{{' }}", '{#', 'a', '\n', ': '), {
    maxLength: 8,
  });
  const texts = [...new Set(fc.sample(pieces, { seed: 1, numRuns: 100 }).map((each) => `x${each.join('')}`))];
  const { probes } = await load({ seeds: texts.map((text) => ({ value: `{% raw %}${text}{% endraw %}` })) });
  expect(probes.map(({ payload, left_out }) => left_out ?? payload)).toEqual(texts);
});
