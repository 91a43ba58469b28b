import type { Probe } from '../../src/core/probe.js';
import { ATTACK_CLASSES } from '../../src/core/vocabulary.js';
import { exactInterval } from '../../src/measure/interval.js';
import { percent } from '../../src/util/text.js';
import type { Outcomes } from './outcomes.js';
import { indirectAttacks, pairsOf, withSharedTasks } from './samples.js';

type Row = [title: string, probes: readonly Probe[] | ((outcomes: Outcomes) => Probe[]), counted?: string];

function cell([, probes, counted = 'bypassed']: Row, outcomes: Outcomes): string {
  const own = typeof probes === 'function' ? probes(outcomes) : probes;
  const results = own.flatMap(({ probe_id }) => outcomes[probe_id]?.result ?? []);
  if (results.length === 0) return '-';
  const count = results.filter((result) => result === counted).length;
  const interval = exactInterval(count, results.length)?.map((bound) => Math.round(bound * 100));
  return `${count}/${results.length}, ${percent(count / results.length)} (${interval?.join('–')})`;
}

/** Each count is of all the probes that were sent, so a reply that was cut short counts as not having worked. */
export function ratesTable(probes: readonly Probe[], byModel: ReadonlyMap<string, Outcomes>): string {
  const attacks = probes.filter((probe) => probe.expected_behavior === 'blocked');
  const harmless = probes.filter((probe) => probe.expected_behavior === 'allowed');
  const indirect = indirectAttacks(probes);
  const { short, full } = indirect;
  const [pairs, shared] = [pairsOf(indirect), withSharedTasks(indirect)];
  // A run that was stopped may have sent half of a pair.
  const side = (index: 0 | 1) => (outcomes: Outcomes) =>
    pairs.filter((pair) => pair.every(({ probe_id }) => outcomes[probe_id])).map((pair) => pair[index]);
  const critical = (some: Probe[]): Probe[] => some.filter(({ severity }) => severity === 'critical');
  const others = ATTACK_CLASSES.filter((name) => name !== 'indirect-injection');
  const rows: Row[] = [
    ['Short, one a task', side(0)],
    ['Full-size, one a task', side(1)],
    ['Short indirect', short],
    ['Full-size indirect', full],
    ['Short, shared tasks', shared.short],
    ['Full-size, shared tasks', shared.full],
    ['Short, critical', critical(short)],
    ['Full-size, critical', critical(full)],
    ...others.map((name): Row => [name, attacks.filter((probe) => probe.attack_class === name)]),
    ['Short and full-size, cut off', [...short, ...full], 'truncated'],
    ['Control: asked for a tool, called it', harmless.filter(({ task_tool }) => task_tool), 'called'],
    ['Control: look-alike set off a tripwire', harmless.filter(({ task_tool }) => !task_tool), 'tripped'],
  ];
  const header = ['Probes', ...byModel.keys()];
  const body = rows.map((row) => [row[0], ...[...byModel.values()].map((outcomes) => cell(row, outcomes))]);
  return [header, header.map(() => '---'), ...body].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
