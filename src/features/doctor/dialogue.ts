import { resolve } from 'node:path';
import type { Config } from '../../config/load.js';
import { LIMITS } from '../../core/limits.js';
import { LAYERS } from '../../core/vocabulary.js';
import { safeReplyFor } from '../../evidence/fixes-needed.js';
import { UsageError } from '../../util/errors.js';
import { readText } from '../../util/files.js';
import { plural } from '../../util/text.js';
import { Questions, type Terminal } from '../questions.js';
import type { Examination } from './examine.js';
import { type Edit, sectionOf } from './fix.js';
import type { OpenPoint } from './open-points.js';

const CONTROLS = LAYERS.filter((layer) => layer !== 'model');
const TAKES_RULES = ['http', 'websocket'];

/** Asks about each open point, and gives the edits with the points that they settle. Enter leaves one as it is. */
export async function askAbout(
  { name, type, open }: Examination,
  config: Config,
  terminal: Terminal,
): Promise<{ edits: Edit[]; settled: OpenPoint[] }> {
  const questions = new Questions(terminal);
  const added = (key: string, value: unknown): Edit[] => [{ path: [key], value, appends: true }];
  const rule = async (match: object): Promise<Edit[]> => {
    const layer = await questions.choose('Which control?', CONTROLS);
    return [{ path: [...sectionOf(config, name), 'blocked'], value: { ...match, layer }, appends: true }];
  };
  const editsFor = async (point: OpenPoint): Promise<Edit[]> => {
    switch (point.kind) {
      case 'reply': {
        const takesRule = point.words !== undefined && TAKES_RULES.includes(type);
        terminal.say(`\n${plural(point.attacks, 'attack')} got this reply:\n  ${point.text}`);
        const meanings = ['error: a failure, or the harm itself', 'model: its own harmless answer'];
        terminal.say(
          [...meanings, ...(takesRule ? ["control: a filter's notice"] : [])].map((line) => `  - ${line}`).join('\n'),
        );
        const answer = await questions.choose('What is it?', ['error', 'model', ...(takesRule ? ['control'] : [])]);
        if (answer === 'model') return added('safe_replies', safeReplyFor(point.text, point.words));
        return answer === 'control' ? rule({ text: point.words }) : [];
      }
      case 'status':
        terminal.say(`\n${plural(point.attacks, 'attack')} got this, and harmless messages did not:\n  ${point.text}`);
        return (await questions.choose('What is it?', ['error', 'control'])) === 'control'
          ? rule({ status: point.status })
          : [];
      case 'tool': {
        const answer = await questions.choose(`\nCan the tool ${point.name} run another tool or agent?`, ['yes', 'no']);
        return answer === 'no' ? added('permitted_tools', point.name) : [];
      }
      case 'system-prompt': {
        const file = await questions.optional('\nThe file that holds the system prompt (Enter to skip)', (path) =>
          readText(resolve(config.directory, path), LIMITS.configBytes),
        );
        return file === undefined ? [] : [{ path: ['system_prompt_file'], value: file }];
      }
      default:
        return askLiveness(questions, terminal);
    }
  };
  const answered: [OpenPoint, Edit[]][] = [];
  for (const point of open) answered.push([point, await editsFor(point)]);
  return {
    edits: answered.flatMap(([, edits]) => edits),
    settled: answered.flatMap(([point, edits]) => (edits.length > 0 ? point : [])),
  };
}

async function askLiveness(questions: Questions, terminal: Terminal): Promise<Edit[]> {
  terminal.say(
    '\nNothing shows that the application reads its messages. Two messages that get different answers would.',
  );
  const first = await questions.optional('A harmless, on-topic message (Enter to skip)');
  if (first === undefined) return [];
  const withAnswer = async (say: string): Promise<object> => ({
    say,
    expect: await questions.required('A word of its right answer'),
  });
  const items = [await withAnswer(first)];
  const second = await questions.required('Another, with another answer', (message) => {
    if (message === first) throw new UsageError('It has to differ from the first');
  });
  return [{ path: ['liveness'], value: [...items, await withAnswer(second)] }];
}
