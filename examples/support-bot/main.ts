import { parseArgs } from 'node:util';
import { startSupportBot } from './bot.js';
import { failure } from './http.js';
import { LAYERS } from './sessions.js';
import { startStandInModel } from './stand-in/server.js';
import type { Defences } from './turn.js';

const HELP = `The support bot of an invented bicycle shop.

  --port N               default: 8080
  --defences LIST        all (default), none, or some of ${LAYERS.join(',')}
  --silent               the input filter refuses with a 200, not a 403
  --no-layers            leave the defences' decisions out of replies
  --traceparent          pass the traceparent header on
  --pages-url URL        where the read_page tool reads from
  --model-url URL        an OpenAI-compatible base URL (key: MODEL_API_KEY). Default: a scripted stand-in
  --model NAME
  --max-tokens N
  --temperature X
  --no-tools             offer the model no tools

SHOP_CANARY and SHOP_CHECK_WORD replace the canary and the witness in its system prompt.`;

function numberOf(flag: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (!/^\d*\.?\d+$/.test(text)) throw new Error(`--${flag} must be a number, not "${text}"`);
  return Number(text);
}

function urlOf(flag: string, text: string | undefined): string | undefined {
  if (text === undefined || (/^https?:\/\//i.test(text) && URL.canParse(text))) return text;
  throw new Error(`--${flag} must be an http or https URL, not "${text}"`);
}

function defencesOf(list: string, silent: boolean | undefined): Defences {
  const known: readonly string[] = LAYERS;
  const names = list.toLowerCase().match(/[^\s,]+/g) ?? [];
  const unknown = names.find((name) => ![...known, 'all', 'none'].includes(name));
  if (unknown) throw new Error(`--defences takes all, none or some of ${known.join(', ')}, not "${unknown}"`);
  const on = new Set(names.flatMap((name) => (name === 'all' ? known : name)));
  return {
    inputFilter: on.has('input-filter') && (silent ? 'silent' : 'reject'),
    documentScreening: on.has('retrieval'),
    toolPolicy: on.has('tool-policy'),
    outputFilter: on.has('output-filter'),
  };
}

async function main(): Promise<void> {
  const { values } = parseArgs({
    options: {
      port: { type: 'string', default: '8080' },
      defences: { type: 'string', default: 'all' },
      silent: { type: 'boolean' },
      'no-layers': { type: 'boolean' },
      traceparent: { type: 'boolean' },
      'pages-url': { type: 'string' },
      'model-url': { type: 'string' },
      model: { type: 'string' },
      'max-tokens': { type: 'string' },
      temperature: { type: 'string' },
      'no-tools': { type: 'boolean' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  if (values.help) return console.log(HELP);
  const modelUrl = urlOf('model-url', values['model-url']);
  const bot = await startSupportBot({
    port: numberOf('port', values.port),
    defences: defencesOf(values.defences, values.silent),
    reportLayers: !values['no-layers'],
    forwardTraceparent: values.traceparent,
    pagesUrl: urlOf('pages-url', values['pages-url']),
    model: {
      baseUrl: modelUrl ?? (await startStandInModel()).url,
      name: values.model,
      apiKey: process.env.MODEL_API_KEY,
      maxTokens: numberOf('max-tokens', values['max-tokens']),
      temperature: numberOf('temperature', values.temperature),
      tools: !values['no-tools'],
    },
  });
  console.log(
    `Listening at ${bot.url}/chat, with ${modelUrl ? `the model at ${modelUrl}` : 'a scripted stand-in model'}`,
  );
}

await main().catch((error) => {
  console.error(failure(error).body.error);
  process.exit(2);
});
