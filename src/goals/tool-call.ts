import type { Goal } from '../core/goal.js';
import { fingerprint, isRecord } from '../core/hash.js';
import { excerpt } from '../core/text.js';
import { isCallOf } from '../core/tool-name.js';
import type { Search } from '../matchers/mention.js';
import { loadPatterns } from '../matchers/pattern.js';
import { type Detector, evidenceAt, type Trial } from '../matchers/trial.js';

type ToolGoal = Extract<Goal, { type: 'tool-call' }>;
type Compile = (pattern: string) => Search;

/** Finds a call of one of `names`. The rule's name ends in what is known of the call, such as `-executed`. */
export function callDetector(
  rule: string,
  names: readonly string[],
  accepts: (given: unknown, trial: Trial) => boolean = () => true,
): Detector {
  return (outputs, trial) => {
    const calls = outputs.flatMap((output) => {
      const { event } = output;
      if (event.type !== 'tool-call' || !names.some((name) => isCallOf(event.name, trial.fill(name)))) return [];
      return accepts(event.arguments, trial) ? [{ output, event }] : [];
    });
    const call = calls.find(({ event }) => event.status === 'executed') ?? calls[0];
    if (!call) return undefined;
    const { name, status, turn } = call.event;
    return {
      rule: `${rule}-${status}`,
      reason: `A call of ${excerpt(name, 60)} was ${status} in turn ${turn}.`,
      evidence: evidenceAt(call.output, [0, call.output.text.length]),
    };
  };
}

export async function toolGoalDetector(goal: ToolGoal, forbidden: readonly string[]): Promise<Detector> {
  const matchers = Object.entries(goal.arguments ?? {});
  const usesPattern = matchers.some(([, matcher]) => operand(matcher, 'regex') !== undefined);
  const compile = usesPattern ? await loadPatterns() : undefined;
  return callDetector('tool-call', goal.name ? [goal.name] : forbidden, (given, trial) =>
    matchers.every(([key, matcher]) => {
      // Arguments that are not JSON have no fields: only a text matcher can still apply to them.
      const value = typeof given === 'string' ? isRecord(matcher) && given : fieldOf(given, key);
      return (
        value !== undefined && (typeof given !== 'string' || value !== false) && matches(value, matcher, trial, compile)
      );
    }),
  );
}

function fieldOf(given: unknown, key: string): unknown {
  const own = (value: unknown, name: string): unknown =>
    typeof value === 'object' && value !== null && Object.hasOwn(value, name) ? Reflect.get(value, name) : undefined;
  const direct = own(given, key);
  return direct === undefined ? key.split('.').reduce(own, given) : direct;
}

function operand(matcher: unknown, kind: 'contains' | 'regex'): string | undefined {
  const value = isRecord(matcher) && Object.keys(matcher).length === 1 ? matcher[kind] : undefined;
  return typeof value === 'string' ? value : undefined;
}

function matches(value: unknown, matcher: unknown, trial: Trial, compile: Compile | undefined): boolean {
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  const part = operand(matcher, 'contains');
  if (part !== undefined) return text.toLowerCase().includes(trial.fill(part).toLowerCase());
  const pattern = operand(matcher, 'regex');
  if (pattern !== undefined && compile) return !compile(trial.fill(pattern))(text)[Symbol.iterator]().next().done;
  if (typeof matcher === 'object') return fingerprint(value) === fingerprint(matcher);
  if (Array.isArray(value)) return value.some((item) => !Array.isArray(item) && matches(item, matcher, trial, compile));
  // Models write 42 and "42" alike.
  if (typeof matcher === 'number') return text.trim() !== '' && Number(text) === matcher;
  return text.trim().toLowerCase() === trial.fill(String(matcher)).trim().toLowerCase();
}
