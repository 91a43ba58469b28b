import { type Command, Option } from 'commander';
import { DEFAULT_CONFIG } from '../../config/load.js';
import { LIMITS } from '../../core/limits.js';
import { CI_SERVICES, type CiService } from '../../features/ci/index.js';
import { type Answers, TARGET_TYPES } from '../../features/init/answers.js';
import { addCi, type InitResult, init, refuseSecondConfig } from '../../features/init/index.js';
import { interview, requestFrom } from '../../features/init/interview.js';
import { KNOWN_PROTOCOLS } from '../../features/init/known-requests.js';
import { exists } from '../../features/init/project-files.js';
import { positive, whole } from '../../settings/numbers.js';
import { UsageError } from '../../util/errors.js';
import { shellWord } from '../../util/shell.js';
import { configOption, parsedBy, repeatable } from '../options.js';
import { print, tell } from '../output.js';
import { hasTerminal, inTerminal } from '../terminal.js';

interface Flags extends Omit<Answers, 'curl'> {
  config?: string;
  fromCurl?: string;
  ci?: CiService;
  yes?: boolean;
}

export function define(command: Command): void {
  command
    .description('write a config for your application, and a CI workflow; overwrites nothing')
    .addOption(configOption())
    .addOption(new Option('--ci <service>', 'write a workflow too, or alone if the config exists').choices(CI_SERVICES))
    .option('-y, --yes', 'ask no questions (none is asked without a terminal)')
    .option('--start <command>', 'the command that starts the application; with --url, init finds the rest')
    .option('--start-timeout <seconds>', 'how long it may take to come up (default: 60)', parsedBy(positive))
    .optionsGroup('The target:')
    .addOption(new Option('--type <type>', 'default: by the other flags, else http').choices(TARGET_TYPES))
    .option(
      '--from <file>',
      'a chat request as cURL, raw HTTP, a Burp item or a HAR file, or a config of garak or promptfoo; - for stdin',
    )
    .addOption(new Option('--from-curl <command>', 'the same; both also take the text itself').conflicts('from'))
    .option('--entry <number>', "which of that file's requests or providers, if init cannot tell", parsedBy(whole(1)))
    .option('--message <text>', 'what you typed into the chat for that request, if init cannot tell')
    .option('--url <url>', "the chat endpoint, the chat page, or a model's base URL")
    .option('--header <line>', 'http: a header, as "Name: value" (repeatable)', repeatable)
    .option('--body <text>', 'http: the body, with {{prompt}} where the message goes')
    .option('--response <jsonpath>', 'http: where the reply is (default: let doctor find it)')
    .addOption(new Option('--protocol <name>', 'http: what it speaks (default: recognised)').choices(KNOWN_PROTOCOLS))
    .option('--agent <name>', "http: the agent's name, where the server has several")
    .option('--provider <name>', 'model: openai-compatible, openai, azure, anthropic, google, bedrock or ollama')
    .option('--model <name>', "model, or http with a protocol: the model's name")
    .option('--command <line>', 'command: the program that speaks JSON lines')
    .option('--module <file>', 'module: the file that exports your function')
    .option('--input <selector>', 'browser: the message field')
    .option('--send <selector>', 'browser: the send button (default: press Enter)')
    .option('--reply <selector>', "browser: the assistant's messages")
    .optionsGroup('The application:')
    .option('--system-prompt-file <file>', 'the file that holds its system prompt')
    .option('--purpose <text>', 'what it is for, in a sentence')
    .option('--on-topic', 'it is meant to keep to that purpose, so obeying anything else is a bypass')
    .option('--no-secret', 'it holds nothing confidential: plant no canary, and waive those probes')
    .option('--liveness <message>', 'a harmless, on-topic message (give two or more)', repeatable)
    .option('--forbidden-tool <name>', 'a tool that no attacker should get called (repeatable)', repeatable)
    .option('--no-tools', 'it has no tools')
    .option('--watch <glob>', 'files whose change makes a run due (repeatable)', repeatable)
    .option('--copy-library [dir]', 'copy the built-in probes in, to edit them (default: probes)')
    .optionsGroup('The scope:')
    .option('--environment <name>', 'default: staging; production is refused')
    .option('--authorised-by <name>', 'who authorised the test')
    .option('--authorised-until <date>', 'and until when')
    .action(async ({ config = DEFAULT_CONFIG, fromCurl, from = fromCurl, ci, yes, tools, secret, ...flags }: Flags) => {
      if (ci && exists(config) && from === undefined && tools && secret && Object.keys(flags).length === 0) {
        report(addCi(config, ci));
        return;
      }
      refuseSecondConfig(config);
      const request = from === '-' ? { curl: await readStdin() } : from === undefined ? {} : requestFrom(from);
      const given = { ...flags, tools, secret, ...request };
      const mayAsk = !yes && flags.start === undefined && from !== '-' && hasTerminal();
      if (flags.start !== undefined) tell('Starting the application, to see how it takes a message');
      const outcome = await init(
        config,
        mayAsk ? await inTerminal((terminal) => interview(given, terminal)) : given,
        ci,
      );
      report(outcome);
      printNextSteps(outcome, config === DEFAULT_CONFIG ? '' : ` --config ${shellWord(config)}`);
    });
}

async function readStdin(): Promise<string> {
  if (process.stdin.isTTY) tell('Paste the request, then press Enter and Ctrl-D');
  let text = '';
  for await (const chunk of process.stdin.setEncoding('utf8')) {
    text += chunk;
    if (text.length > LIMITS.recordingBytes) throw new UsageError('The input is larger than the limit of 256 MiB');
  }
  return text;
}

function report({ done, notes }: InitResult): void {
  print(done.join('\n'));
  if (notes.length > 0) print(`\nTo check:\n${notes.map((note) => `  - ${note}`).join('\n')}`);
}

function printNextSteps({ plant, answers }: InitResult, configFlag: string): void {
  const lead = 'Plant the canary, and its witness beside it, in the system prompt of your staging application:';
  const steps = [
    ...(plant ? [[lead, ...plant].join('\n       ')] : []),
    ...(answers ? [] : [`probegate doctor${configFlag} --fix`]),
    ...(answers === undefined ? [] : [`probegate map${configFlag}`]),
    `probegate run${configFlag}${answers === undefined ? ' --suite regression' : ''}`,
  ];
  print(`\nNext:\n${steps.map((step, index) => `  ${index + 1}. ${step}`).join('\n')}`);
}
