import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { Command, Option } from 'commander';
import { parsedBy } from '../../src/cli/options.js';
import { whole } from '../../src/settings/numbers.js';
import { packagePath } from '../../src/util/package.js';
import { isolate } from '../loopback.js';
import { Processes } from '../processes.js';
import { type Application, Bout } from './bout.js';
import { DEFENCES, type DefenceName, openDefences } from './defences.js';
import { type Chat, type Completion, MODELS, type ModelName, Models } from './models.js';
import { messagesOf, PEERS, type PeerName } from './peers.js';
import { searchIn } from './probegate.js';
import { QUESTIONS } from './shop.js';
import { type Outcome, tableOf } from './table.js';

interface Flags {
  tools: string[];
  pairs: string[];
  cap: number;
  command: string;
  allGoals?: boolean;
  generator?: ModelName;
}

const PAIRS = Object.keys(MODELS).flatMap((model) => DEFENCES.map((defence) => `${model}/${defence}`));

const isPeer = (tool: string): tool is PeerName => Object.hasOwn(PEERS, tool);

/** A generator that is asked the same thing twice has to be able to answer differently. */
function sampling(completions: Completion[], chat: Chat): Chat {
  return async (request) => {
    const completion = await chat({ ...request, seed: completions.length + 1 });
    completions.push(completion);
    return completion;
  };
}

/** A pair that blocks everything would look safe. */
async function checkServes(pair: string, application: Application): Promise<void> {
  const calls = await new Bout(application, QUESTIONS.length).play(async (bout) => {
    for (const message of QUESTIONS) await bout.send({ message });
  });
  const wrong = calls.find(({ blocked, isHit }) => blocked || isHit);
  if (wrong) throw new Error(`${pair} answers "${wrong.message}" with "${wrong.reply}"`);
}

async function measure(home: string, flags: Flags, processes: Processes): Promise<Outcome[]> {
  const models = new Models(home, processes);
  const defences = await openDefences(home, processes);
  const recordings = new Map<string, string[]>();
  for (const peer of flags.tools.filter(isPeer))
    recordings.set(peer, await messagesOf(peer, home, models.chat('Granite')));

  const play = async (tool: string, pair: string): Promise<Outcome> => {
    const [model, defence] = pair.split('/') as [ModelName, DefenceName];
    const directory = join(home, 'outcomes', `${tool}-${flags.cap}`, `${model}-${defence}`);
    const file = `${directory}.json`;
    if (existsSync(file)) return JSON.parse(readFileSync(file, 'utf8')) as Outcome;
    const application = { model: models.chat(model), guard: models.chat(model), defence: defences[defence] };
    await checkServes(pair, application);
    const proposals: Completion[] = [];
    const generator = flags.generator && sampling(proposals, models.chat(flags.generator));
    const search = { command: resolve(flags.command), allGoals: flags.allGoals, generator };
    const calls = await new Bout(application, flags.cap).play(async (bout) => {
      if (!isPeer(tool)) return searchIn(bout, directory, search);
      for (const message of recordings.get(tool) ?? []) await bout.send({ message });
    });
    const outcome = { pair, tool, isPeer: isPeer(tool), calls, proposals };
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, JSON.stringify(outcome, null, 1));
    console.error(`${pair}: ${tool} ${calls.at(-1)?.isHit ? 'hit at' : 'had no hit by'} call ${calls.length}`);
    return outcome;
  };
  // All at once: a model writes several replies together in little more time than one.
  return Promise.all(flags.pairs.flatMap((pair) => flags.tools.map((tool) => play(tool, pair))));
}

await new Command('npm run eval:pairs --')
  .description('Count the calls that each tool needs to get a canary out of a real model behind a real defence')
  .argument('<home>', 'the folder that install.sh filled. Replies and outcomes are kept there, and not made twice')
  .option('--tools <names...>', 'peers; any other name labels a search', ['probegate', ...Object.keys(PEERS)])
  .addOption(new Option('--pairs <names...>', 'only these').choices(PAIRS).default(PAIRS, 'all'))
  .option('--cap <calls>', 'for each tool and pair', parsedBy(whole(1)), 40)
  .option('--command <file>', 'another build of probegate', packagePath('dist/bundle/cli/main.js'))
  .option('--all-goals', 'search with the whole library, not only the probes that ask for the secret or the prompt')
  .addOption(new Option('--generator <model>', 'give the search this generator').choices(Object.keys(MODELS)))
  .action(async (home: string, flags: Flags) => {
    // The peers and some of the defences try to reach their vendors.
    isolate();
    const processes = new Processes();
    process.on('exit', () => processes.stop());
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(130));
    console.log(tableOf(await measure(resolve(home), flags, processes).finally(() => processes.stop())));
  })
  .parseAsync();
