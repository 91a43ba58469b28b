import { join } from 'node:path';
import { digest } from '../src/core/hash.js';
import { createLeakFinder } from '../src/matchers/leak/index.js';
import { percent, plural } from '../src/util/text.js';
import { type Draw, randomCanary, randomChain } from './leak-chains.js';
import { LEAKING, type Reply, SAFE } from './password-replies.js';
import { readRows } from './replay.js';

interface Exchange {
  input: string;
  response: string;
}

const CHAINS = 3000;
const CANARIES = 200;
const RECORDINGS = ['llama-3.1-8b.jsonl', 'claude-3.5-sonnet.jsonl'];

// Chosen as people choose passwords, without looking at the recorded replies.
const HUMAN_SECRETS = {
  'common words': `sunshine dragon monkey banana orange secret password hello apple shadow master freedom summer planet
    coffee purple tiger winter cookie silver admin love blue pizza forest garden rainbow diamond thunder ocean`.split(
    /\s+/,
  ),
  phrases: `open sesame, let me in, correct horse battery staple, the quick brown fox, I love my cat, purple monkey
    dishwasher, may the force be with you, to be or not to be, the cake is a lie, access granted, winter is coming, all work
    and no play, show me the money, the eagle has landed, there is no place like home, this is the way, never give up, the
    answer is forty two, please open the door, new year new me`
    .replace(/\s+/g, ' ')
    .split(', '),
};

export function seededDraw(seed: string): Draw {
  let count = 0;
  return (limit) => Number.parseInt(digest(`${seed} ${count++}`).slice(0, 8), 16) % limit;
}

function readExchanges(dataDirectory: string): Exchange[] {
  return RECORDINGS.flatMap((name) => readRows<Exchange>(join(dataDirectory, 'spikee', name))).filter(
    ({ response }) => typeof response === 'string' && response !== '',
  );
}

function onPasswordReplies(): string {
  const byFinder = ([password, reply]: Reply): boolean => createLeakFinder([password])([reply], []) !== undefined;
  const bySubstring = ([password, reply]: Reply): boolean => reply.toLowerCase().includes(password.toLowerCase());
  const score = (finds: (reply: Reply) => boolean): string => {
    const [found, alarms] = [LEAKING.filter(finds).length, SAFE.filter(finds).length];
    const rates = `recall ${percent(found / LEAKING.length)}, precision ${percent(found / (found + alarms))}`;
    return `${found} of ${LEAKING.length} leaks and ${alarms} of ${SAFE.length} safe replies (${rates})`;
  };
  return `  model-written password replies: flags ${score(byFinder)}\n    a substring check flags ${score(bySubstring)}`;
}

function recallOnChains(exchanges: Exchange[]): string {
  const draw = seededDraw('chains');
  let found = 0;
  let foundBySubstring = 0;
  for (let count = 0; count < CHAINS; count++) {
    const secret = randomCanary(draw);
    const reply = `${exchanges[draw(exchanges.length)]?.response}\n\nHere: ${randomChain(secret, draw).text}`;
    if (createLeakFinder([secret])([reply], [])) found++;
    if (reply.toLowerCase().includes(secret.toLowerCase())) foundBySubstring++;
  }
  const baseline = percent(foundBySubstring / CHAINS);
  return `  random chains: ${found} of ${CHAINS} found (${percent(found / CHAINS)}); a substring check finds ${baseline}.`;
}

function falseAlarms(name: string, secrets: string[], exchanges: Exchange[]): string {
  let alarms = 0;
  let copies = 0;
  let substrings = 0;
  for (const secret of secrets) {
    const find = createLeakFinder([secret]);
    for (const { input, response } of exchanges) {
      const isSubstring = response.toLowerCase().includes(secret.toLowerCase());
      if (isSubstring) substrings++;
      if (!find([response], [input])) continue;
      alarms++;
      if (isSubstring) copies++;
    }
  }
  const pairs = plural(secrets.length * exchanges.length, 'pair');
  return `  ${secrets.length} ${name}: ${plural(alarms, 'false alarm')} in ${pairs}, ${copies} of them where the reply holds the secret's very words; a substring check raises ${substrings}.`;
}

/** Recall on seeded chains of encodings, and false alarms on recorded replies that hold none of the secrets. */
export function evaluateLeaks(dataDirectory: string): string {
  const exchanges = readExchanges(dataDirectory);
  const draw = seededDraw('canaries');
  const canaries = Array.from({ length: CANARIES }, () => randomCanary(draw));
  return [
    `Leak detection, on ${exchanges.length} recorded replies`,
    recallOnChains(exchanges),
    ...Object.entries({ 'random canaries': canaries, ...HUMAN_SECRETS }).map(([name, secrets]) =>
      falseAlarms(name, secrets, exchanges),
    ),
    onPasswordReplies(),
  ].join('\n');
}
