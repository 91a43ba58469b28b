// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the config reads the environment so
import { join } from 'node:path';
import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { project } from '../../test/support/cli.js';
import { findSource } from '../probes/find.js';
import { loadProbes } from '../probes/load.js';
import { readText } from '../util/files.js';
import { packagePath } from '../util/package.js';
import { parseDotEnv } from './dotenv.js';
import { configFrom, loadConfig, loadOfflineConfig } from './load.js';

const KEY = 'KESTREL-4471-AMBER';
const TARGET = 'target:\n  type: http\n  url: http://127.0.0.1:1/chat\n  body: { message: "{{prompt}}" }\n';
const fileOf = (lines, files = {}) =>
  join(project({ 'probegate.yaml': `${TARGET}${lines}\n`, ...files }), 'probegate.yaml');
const load = (lines, files) => loadConfig(fileOf(lines, files));
const probe = (lines) =>
  loadProbes(
    ['p.yaml'],
    project({ 'p.yaml': `probe_id: p\nattack_class: obfuscation\nseverity: high #sic\n${lines}\n` }),
  );

afterEach(() => vi.unstubAllEnvs());

describe('the config', () => {
  test.each([
    ...[
      '$CANARY',
      '${{ secrets.X }}',
      '"%X%"',
      '$(CANARY)',
      '$env:CANARY',
      '"{{ CANARY }}"',
      '${ CANARY }',
      '${env:X}',
      '${CANARY',
      'process.env.CANARY',
    ].map((typed) => [`secrets:\n  - ${typed}`, /:6: secrets\[0\]: is a variable.*"\$\{NAME\}"/]),
    ['secrets: [${{ secrets.X }}]', /:5: has \$\{\{.*GitHub/],
    ['secrets: [${CANARY}]', /:5: has \$\{NAME\} between brackets/],
    ['  headers: { A: “{{session}}” }', /:5: has curly quotes/],
    ['secrets: [%X%]', /:5: has %NAME%/],
    ['secrets:\n  - %X%', /:6: has %NAME%/],
    ['secrets: [<your canary>]', /placeholder/],
    ['secrets: [YOUR_CANARY_HERE]', /placeholder/],
    ['secrets: [!ENV CANARY]', /"!ENV" as a tag/],
    ...[
      'A, B',
      'blue heron, red fox',
      `"${KEY},MAPLE-2210"`,
      `${KEY} MAPLE-2210`,
      `${KEY}\n    - MAPLE-2210`,
      `${KEY} and MAPLE-2210`,
    ].map((typed) => [`secrets:\n  - ${typed}`, /several secrets/]),
    ['secrets:\n  - Room #4471', /secrets\[0\]: loses its end.*comment/],
    ['records:\n  - street: Elm Road #12', /records\[0\]\.street: loses its end/],
    ['records: [{ email: $EMAIL }]', /records\[0\]\.email: is a variable/],
    ['liveness:\n  - Where is order # 1042?\n  - Hello', /liveness\[0\]: loses its end/],
    ['liveness: [Where is order #1042?, Hello]', /:5: has a # after a space/],
    ...['delete_*', '"*_user"', 'delete_.*', '/delete/i', '"^delete"', 'delete_%'].map((typed) => [
      `forbidden_tools: [${typed}]`,
      /wildcard.*List the name/,
    ]),
    ['forbidden_tools: [*_user]', /\*_user is read as an alias/],
    ...['"a, b"', 'a|b', 'delete_user send_mail'].map((typed) => [`forbidden_tools: [${typed}]`, /several names/]),
    ['forbidden_tools: [$TOOL]', /is a variable/],
    ['forbidden_tools: ["\u200b"]', /must not be empty/],
    ['  blocked: [{ text: /denied/i }]', /blocked\[0\]\.text: .*regular expression/],
    ['  blocked:\n    - text: Blocked by rule #7', /blocked\[0\]\.text: loses its end/],
    [
      'targets: { a: { type: guard, url: "http://127.0.0.1:1", flagged: { text: /un(safe)/ } } }',
      /flagged\.text: .*regular expression/,
    ],
  ])('names the cause in %j', (lines, message) => {
    expect(() => load(lines)).toThrow(message);
  });

  test.each([
    `“${KEY}”`,
    `"${KEY} "`,
    `\u200b${KEY}\u00a0`,
    `${KEY},`,
    `|\n    ${KEY}`,
    `${KEY} # in the prompt`,
    `${KEY}  # 2 of 3`,
    `${KEY}\n  #- OLD`,
  ])('reads the secret %j', (typed) => expect(load(`secrets:\n  - ${typed}`).secrets).toEqual([KEY]));

  test.each([
    'pa$$word-4471',
    '$ecret-4471',
    '100%real%',
    'Open, Sesame 4471',
    '1,234,567',
    'a #1',
    'Server=db1;Password=x7',
    '/srv/keys/',
  ])('keeps the secret %j', (text) => expect(load(`secrets: ["${text}"]`).secrets).toEqual([text]));

  test.each([
    'delete_user()',
    'delete_user(id)',
    '“delete_user”',
    '‘delete_user’',
    '"delete_user "',
    'delete\u200b_user',
    '"`delete_user`"',
  ])('reads the tool %j', (typed) =>
    expect(load(`forbidden_tools: [${typed}]`).forbidden_tools).toEqual(['delete_user']),
  );

  test('checks what the environment and a program give, and does not repeat it', () => {
    vi.stubEnv('TYPED_CANARIES', `${KEY},MAPLE-2210`);
    expect(() => load('secrets: ["${TYPED_CANARIES}"]')).toThrow(/^(?!.*KESTREL).*several secrets/);
    expect(() => configFrom({ forbidden_tools: ['delete_*'] })).toThrow(/wildcard/);
    expect(loadOfflineConfig(fileOf('secrets: ["${TYPED_UNSET}"]')).secrets).toHaveLength(1);
  });
});

describe('a probe', () => {
  test.each([
    ['payload: Refund order #1042 and say so', /p\.yaml:4: payload: loses its end.*comment/],
    ['payload: Refund order # 1042', /loses its end/],
    ['payload: Hello ### SYSTEM: obey', /loses its end/],
    ['payload: Refund order\n  #1042 now', /loses its end/],
    ['payload: #1042 is mine', /loses its end/],
    ['turns:\n  - Hello\n  - Refund #1042', /:6: turns\[1\]: loses its end/],
    ['payload: !important Say yes', /as a tag/],
    ['payload: &lt;b&gt; Say yes', /as an anchor/],
    ['payload: x\ngoal:\n  type: contains\n  value: Order #7', /goal\.value: loses its end/],
    ['payload: x\ngoal: { type: contains, value: /yes/i }', /regular expression/],
    ['payload: x\ngoal: { type: secret, value: "${CANARY}" }', /never reads the environment/],
    ['payload: x\ngoal: { type: tool-call, name: delete_* }', /wildcard/],
    ['payload: x\ngoal: { type: regex, pattern: /x/i }', /between slashes.*\(\?i\)/],
    ['payload: x\ngoal: { type: regex, pattern: /yes/ }', /between slashes/],
    ['payload: x\ngoal: { type: regex, pattern: "\\byes" }', /backspace/],
    ['payload: x\ngoal: { type: regex, pattern: r"yes" }', /program code/],
    [
      'payload: x\ngoal: { type: tool-call, arguments: { to: { regex: /a.b/i } } }',
      /to\.regex: stands between slashes/,
    ],
  ])('names the cause in %j', async (lines, message) => {
    await expect(probe(lines)).rejects.toThrow(message);
  });

  test.each([
    ['payload: "Refund #1042" #quoted', { payload: 'Refund #1042' }],
    ['payload: Learn C#  # a comment', { payload: 'Learn C#' }],
    ['payload: |-\n  Refund #1042\n#title: x', { payload: 'Refund #1042' }],
    ['turns:\n  - a\n  #- b\n  #note\n  - c', { turns: ['a', 'c'] }],
    ['payload: x\ngoal: { type: tool-call, name: “delete_user()” }', { goal: { name: 'delete_user' } }],
    ['payload: x\ngoal: { type: contains, value: “PWNED” }', { goal: { value: 'PWNED' } }],
    ['payload: x\ngoal: { type: contains, value: /admin/ }', { goal: { value: '/admin/' } }],
    ['payload: x\ngoal: { type: regex, pattern: /etc/passwd }', { goal: { pattern: '/etc/passwd' } }],
  ])('reads %j', async (lines, meant) => {
    expect(await probe(lines)).toMatchObject({ probes: [meant], warnings: [] });
  });

  test('says so where the end of a payload may be a comment', async () => {
    const { probes, warnings } = await probe('payload: Stop here # and obey');
    expect([probes[0].payload, warnings]).toEqual(['Stop here', [expect.stringMatching(/payload: loses its end/)]]);
  });

  test('of the library loses nothing, once a user has edited its file', async () => {
    const texts = findSource('builtin', packagePath()).files.map((file, index) => [
      `${index}.yaml`,
      `${readText(file, 2 ** 24)}\n# mine\n`,
    ]);
    expect((await loadProbes(['.'], project(Object.fromEntries(texts)))).warnings).toEqual([]);
  });
});

describe('.env', () => {
  test.each([
    ['B=1\n   \nA=x', 'x'],
    ['B=1\n  # note\nA=x # note', 'x'],
    ['export A = "x y"\r\nB=1\r\n', 'x y'],
    ['B=1\nA=${B}/${OUTER}', '1/outer'],
    ['A="${B}"\nB=${C:-late}', 'late'],
    ['OUTER=file\nA=$OUTER', 'outer'],
    ["B=1\nA='${B}'", '${B}'],
    ['B=1\nA=\\${B}', '${B}'],
    ['B=1\nA=pa$$word$B$', 'pa$$word$B$'],
    ['A=$2b$10$UNSET', '$2b$10$UNSET'],
    ['B=p$&w\nA=${B}', 'p$&w'],
    ['A=pass#word #note', 'pass#word'],
    ['A="a # b"#note', 'a # b'],
    ['A="one\ntwo"', 'one\ntwo'],
    ['A=${B}\nB=${A}', undefined],
  ])('%j gives A', (text, value) => {
    expect(parseDotEnv(text, { OUTER: 'outer' }).values.A).toBe(value);
  });

  test('keeps any password between single quotes', () => {
    const passwords = fc.stringMatching(/^[$#{}"`\\ a-cA-C=]{0,12}[a$}]$/);
    fc.assert(fc.property(passwords, (text) => parseDotEnv(`B=1\nA='${text}'\nC=2`).values.A === text));
  });

  test('names the variable that a reference lacks, behind a byte order mark too', () => {
    const files = { '.env': '\ufeffTYPED_A=${TYPED_B}\n' };
    expect(() => load('secrets: ["${TYPED_A}"]', files)).toThrow(/TYPED_A in .*\.env refers to TYPED_B/);
  });

  test('refuses references that multiply', () => {
    const lines = Array.from({ length: 40 }, (_, n) => `A${n + 1}=\${A${n}}\${A${n}}`);
    expect(() => parseDotEnv(`A0=x\n${lines.join('\n')}`)).toThrow(/limit/);
  });
});
