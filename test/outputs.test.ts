import { linkSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { refuseOverwritingInputs } from '../src/features/report/inputs.js';
import { attacks, staging } from './support/app.js';
import { project } from './support/cli.js';

function busyProject() {
  const directory = project({
    'gate.yaml': {
      targets: {
        a: { type: 'module', path: 'bot.mjs' },
        b: { type: 'command', command: 'python3 app.py', cwd: 'server' },
      },
      system_prompt_file: `\${OUTPUTS_PROMPT}`,
      checks: { mine: 'checks.ts#mine' },
      probes: ['probes'],
      watch: ['docs/**'],
      findings: { file: 'security/ledger.yaml' },
    },
    '.env': 'OUTPUTS_PROMPT=prompt.md',
    'probes/mine.json': attacks(1),
    'probes/broken.yaml': '{',
    'probes/varied.json': attacks(1, { variant: { base: 'a', chain: [] } }),
    'probes/result.json': { verdict: 'pass', probes: [] },
    ...Object.fromEntries(
      ['bot.mjs', 'server/app.py', 'prompt.md', 'checks.ts', 'docs/a.md', 'old.html'].map((name) => [name, 'x']),
    ),
  });
  const path = (name) => `${directory}/${name}`;
  symlinkSync('gate.yaml', path('link.md'));
  symlinkSync('.', path('here'));
  symlinkSync('probegate.baseline.json', path('dangling.json'));
  symlinkSync('run/journal.jsonl', path('journal.md'));
  linkSync(path('prompt.md'), path('hard.md'));
  return (outputs, more = {}) =>
    refuseOverwritingInputs({ config: path('gate.yaml'), probes: [], named: [], outputs: outputs.map(path), ...more });
}

test.each([
  ...['gate.yaml', 'link.md', 'here/gate.yaml', 'docs/../gate.yaml', 'new/../gate.yaml'].map((file) => [
    [file],
    'is the config',
  ]),
  [['.env'], '.env file'],
  [['probegate.baseline.json'], 'the baseline'],
  [['dangling.json'], 'the baseline'],
  [['here/security/ledger.yaml'], 'the ledger'],
  [['bot.mjs'], '`targets`'],
  [['server/app.py'], '`targets`'],
  [['hard.md'], '`system_prompt_file`'],
  [['checks.ts'], '`checks`'],
  [['docs/a.md'], '`watch`'],
  ...['mine.json', 'broken.yaml', 'varied.json'].map((file) => [[`probes/${file}`], 'a probe file']),
  [['journal.md'], "a run's folder"],
  [['a.html', 'here/a.html'], 'already goes'],
  [['out', 'out/a.html'], 'also the folder'],
])('%j is no place for an output', async (outputs, said) => {
  await expect(busyProject()(outputs)).rejects.toThrow(said);
});

test('a new file, an old report and what a command is there to renew may be written', async () => {
  const check = busyProject();
  await expect(check(['new/a.html', 'old.html', 'probes/result.json'])).resolves.toBeUndefined();
  await expect(check(['probegate.baseline.json'], { renews: 'baseline' })).resolves.toBeUndefined();
  await expect(check(['probes/varied.json'], { renews: 'variants' })).resolves.toBeUndefined();
});

test('each command refuses before it sends or writes anything', async () => {
  const { command, app, directory } = await staging(attacks(1, { leaking: 1 }));
  await command(['run', '--out', 'run']);
  const files = () =>
    readdirSync(directory, { recursive: true }).map((name) => [
      name,
      statSync(join(directory, name)).isFile() && readFileSync(join(directory, name), 'utf8'),
    ]);
  const before = [files(), app.requests.length];
  const lines = [
    'run --report markdown=probegate.yaml',
    'run --out next --report html=next',
    'merge run --report json=probes.json',
    'report run --output .env',
    'baseline save run --output probegate.findings.yaml',
    'findings export --output probegate.yaml',
    'variants --output probes.json --force',
  ];
  for (const ended of await Promise.all(lines.map((line) => command(line.split(' '))))) {
    expect(ended).toMatchObject({ code: 2, stderr: expect.stringMatching(/written over|already goes/) });
  }
  expect([files(), app.requests.length]).toEqual(before);
});
