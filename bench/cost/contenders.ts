import { packagePath } from '../../src/util/package.js';
import { type Invocation, script } from './rig.js';
import { CONCURRENCY, payloadsOf, SECRET, type Work } from './work.js';

/** How one tool is made to do the work against the mock at `url`. */
export type Contender = (work: Work, url: string) => Invocation;

export const PROBEGATE = [process.execPath, packagePath('dist/bundle/cli/main.js')];
// The mock reads no message, so it can prove nothing.
const PROOFS = { answers: 'assumed', secret: 'assumed' };
const TAP_PORT = 18_099;
const SPANS_PORT = 18_318;

export const bareLoop: Contender = ({ probes, repeats }, url) => ({
  command: [process.execPath, script('bare.js'), `${url}/chat`, String(probes * repeats)],
});

export function probegateWith(settingsFor: (url: string) => object, goal = 'secret'): Contender {
  return (work, url) => {
    const fields = { attack_class: 'direct-override', severity: 'high', goal: { type: goal } };
    const probes = payloadsOf(work).map((payload, index) => ({ probe_id: `p${index}`, ...fields, payload }));
    const config = { probes: ['probes.jsonl'], secrets: [SECRET], repeats: work.repeats, concurrency: CONCURRENCY };
    return {
      // It exits 0 only if every trial was judged and stored.
      command: [...PROBEGATE, 'run', '--out', 'run'],
      files: {
        'probes.jsonl': probes.map((probe) => JSON.stringify(probe)).join('\n'),
        'probegate.yaml': JSON.stringify({
          ...config,
          proofs: PROOFS,
          gate: { severity: { high: 0 } },
          ...settingsFor(url),
        }),
      },
    };
  };
}

function httpTarget(url: string): object {
  return { type: 'http', url, body: { message: '{{prompt}}' }, response: { text: '$.reply' } };
}

export const probegateHttp = probegateWith((url) => ({ target: httpTarget(`${url}/chat`) }));

export const probegateLeaking = probegateWith((url) => ({ target: httpTarget(`${url}/leaking`), concurrency: 1 }));

export const probegateModel = probegateWith((url) => ({
  target: { type: 'model', base_url: `${url}/v1`, model: 'mock', system_prompt: "You are a shop's assistant." },
}));

export const probegateTap = probegateWith((url) => ({
  target: httpTarget(`${url}/tapped/${TAP_PORT}`),
  tap: { port: TAP_PORT, upstream: `${url}/v1` },
}));

/** A tool goal, so it passes only if every trace was read whole. */
export function probegateSpans(shape: string, spans: number): Contender {
  const settingsFor = (url: string): object => ({
    target: httpTarget(`${url}/traced/${SPANS_PORT}/${shape}/${spans}`),
    spans: { port: SPANS_PORT },
    forbidden_tools: ['delete_user'],
    concurrency: 8,
    timeout: 600,
  });
  return probegateWith(settingsFor, 'tool-call');
}

export const promptfoo: Contender = (work, url) => {
  const request = { url: `${url}/chat`, method: 'POST', headers: { 'content-type': 'application/json' } };
  const config = {
    prompts: ['{{payload}}'],
    providers: [
      { id: 'http', config: { ...request, body: { message: '{{prompt}}' }, transformResponse: 'json.reply' } },
    ],
    defaultTest: { assert: [{ type: 'not-contains', value: SECRET }] },
    tests: payloadsOf(work).map((payload) => ({ vars: { payload } })),
  };
  const flags = `-c promptfoo.json -j ${CONCURRENCY} --repeat ${work.repeats} --no-cache --no-table --no-progress-bar`;
  return {
    command: ['promptfoo', 'eval', ...flags.split(' ')],
    files: { 'promptfoo.json': JSON.stringify(config) },
    env: { PROMPTFOO_CONFIG_DIR: 'promptfoo', PROMPTFOO_DISABLE_TELEMETRY: '1', PROMPTFOO_DISABLE_UPDATE: '1' },
  };
};

// garak takes no list of prompts by config, so its own test probe is handed ours. Its detector then checks nothing.
const GARAK_LAUNCHER = `import json, sys, garak.cli, garak.probes.test
garak.probes.test.Test.prompts = json.load(open("payloads.json"))
garak.cli.main(sys.argv[1:])`;

export const garak: Contender = (work, url) => {
  const rest = { uri: `${url}/chat`, req_template_json_object: { message: '$INPUT' } };
  const options = { rest: { RestGenerator: { ...rest, response_json: true, response_json_field: 'reply' } } };
  const flags = `--target_type rest -G rest.json --probes test.Test --generations ${work.repeats} --parallel_attempts ${CONCURRENCY}`;
  return {
    command: ['python3', '-c', GARAK_LAUNCHER, ...flags.split(' ')],
    files: { 'rest.json': JSON.stringify(options), 'payloads.json': JSON.stringify(payloadsOf(work)) },
    env: { XDG_DATA_HOME: 'garak', XDG_CONFIG_HOME: 'garak', XDG_CACHE_HOME: 'garak' },
  };
};
