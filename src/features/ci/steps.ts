// The steps of a CI file, each with what its job and its workflow make of a failure.

import type { Path } from '../../parse/yaml.js';
import { isRecord } from '../../util/json.js';
import { record } from '../../wire/json.js';

type Mapping = Record<string, unknown>;

export interface Step {
  /** Where it stands in its file. */
  path: Path;
  /** A shell script, or the inputs of the probegate Action. */
  does: { script: string; stopsOnError: boolean; pipefail: boolean } | { inputs: Mapping };
  variables: Mapping;
  folder?: string;
  /** Why it cannot fail the build of a change. */
  obstacle?: string;
}

const NOT_ON_CHANGES = 'does not run when the project changes';

function isOn(setting: unknown): boolean {
  return setting !== undefined && setting !== null && !/^(?:\$\{\{\s*)?false(?:\s*\}\})?$/.test(String(setting));
}

const CHANGE_EVENT = /^(?:push|pull_request|pull_request_target|merge_group)$/;

function eventsOf(workflow: unknown): string[] {
  const { on } = record(workflow);
  return isRecord(on) ? Object.keys(on) : [on ?? []].flat().map(String);
}

function obstacleIn(part: Mapping): string | undefined {
  const allowance = ['continue-on-error', 'continueOnError', 'soft_fail'].find((key) => isOn(part[key]));
  if (allowance) return `has ${allowance}, so it cannot fail the build`;
  if (part.trigger === 'manual') return NOT_ON_CHANGES;
  if (part.if === undefined) return undefined;
  const condition = String(part.if);
  if (!isOn(condition) || /^(?:\$\{\{\s*)?false\s*&&|&&\s*false\b/.test(condition))
    return 'is switched off by its `if`';
  const events = [...condition.matchAll(/event_name\s*==\s*'(\w+)'/g)].map(([, event = '']) => event);
  const hasOtherWay = condition.split('||').length > events.length;
  return events.length > 0 && !hasOtherWay && !events.some((event) => CHANGE_EVENT.test(event))
    ? NOT_ON_CHANGES
    : undefined;
}

const SCRIPT_KEYS = ['run', 'script', 'bash', 'command', 'commands'];
const ACTION = /(?:^|\/)probegate\/?(?:@|$)/;

/**
 * The steps of a GitHub workflow, and of the services that write them alike. `called` gives the content of a workflow or
 * an Action of the repository that a step uses.
 */
export function workflowSteps(workflow: unknown, called: (path: string) => unknown): Step[] {
  const steps: Step[] = [];
  interface Outer extends Omit<Step, 'does' | 'path'> {
    shell?: unknown;
    /** Set inside a file that is called, whose steps are shown at the call. */
    caller?: Path;
  }
  const visit = (part: unknown, path: Path, outer: Outer): void => {
    if (Array.isArray(part)) for (const [index, item] of part.entries()) visit(item, [...path, index], outer);
    if (!isRecord(part)) return;
    const defaults = record(record(part.defaults).run);
    const folder = part['working-directory'] ?? defaults['working-directory'] ?? outer.folder;
    const { shell, caller, ...own }: Outer = {
      caller: outer.caller,
      obstacle: outer.obstacle ?? obstacleIn(part),
      variables: { ...outer.variables, ...record(part.env) },
      folder: folder === undefined ? undefined : String(folder),
      shell: part.shell ?? defaults.shell ?? outer.shell,
    };
    const uses = typeof part.uses === 'string' ? part.uses : '';
    if (ACTION.test(uses))
      steps.push({ ...own, path: caller ?? [...path, 'uses'], does: { inputs: record(part.with) } });
    else if (uses.startsWith('./') && !caller) visit(called(uses), [], { ...own, caller: [...path, 'uses'] });

    for (const [key, value] of Object.entries(part)) {
      const lines = [value].flat();
      if (SCRIPT_KEYS.includes(key) && lines.every((line) => typeof line === 'string')) {
        // Without `shell`, GitHub runs bash -e. Named, it adds pipefail. Azure's steps go on after an error.
        const isAzure = key === 'bash' || (key === 'script' && !Array.isArray(value));
        const stopsOnError = !isAzure && /^(?:bash|sh)$|\s-[a-z]*e/.test(String(shell ?? 'sh'));
        const does = { script: lines.join('\n'), stopsOnError, pipefail: /^bash$|pipefail/.test(String(shell)) };
        steps.push({ ...own, path: caller ?? [...path, key], does });
      } else if (key !== 'with' && key !== 'env') visit(value, [...path, key], { ...own, shell, caller });
    }
  };
  const events = eventsOf(workflow);
  const runsOnChanges = events.length === 0 || events.some((event) => CHANGE_EVENT.test(event));
  visit(workflow, [], { variables: {}, obstacle: runsOnChanges ? undefined : NOT_ON_CHANGES });
  return steps;
}

const MOST_EXTENDS = 11;

/** The jobs of one file of a GitLab pipeline. `pipeline` holds all its files, merged. */
export function gitlabSteps(file: unknown, pipeline: Mapping): Step[] {
  const resolved = new Map<string, Mapping>();
  const jobOf = (name: string, depth = 0): Mapping => {
    const own = record(pipeline[name]);
    const known = resolved.get(name);
    if (known || depth > MOST_EXTENDS) return known ?? own;
    const parts = [...[own.extends ?? []].flat().map((parent) => jobOf(String(parent), depth + 1)), own];
    const job = Object.assign({}, ...parts, {
      variables: Object.assign({}, ...parts.map(({ variables }) => variables)),
    });
    resolved.set(name, job);
    return job;
  };
  const linesOf = (script: unknown): string[] => {
    const items: unknown[] = [script ?? []].flat();
    const [name, key] = items;
    // As `!reference [.job, script]` is read.
    const referred = items.length === 2 ? record(pipeline[String(name)])[String(key)] : undefined;
    if (referred) return [referred].flat(MOST_EXTENDS).map(String);
    return items.flatMap((item) => (Array.isArray(item) ? linesOf(item) : String(item)));
  };
  return Object.keys(record(file)).flatMap((name): Step[] => {
    const job = { ...record(pipeline.default), ...jobOf(name) };
    if (name.startsWith('.') || job.script === undefined) return [];
    const variables = { ...record(pipeline.variables), ...record(job.variables) };
    const stepOf = (lines: string[], obstacle?: string): Step => ({
      path: [name, 'script'],
      does: { script: lines.join('\n'), stopsOnError: true, pipefail: true },
      variables,
      obstacle,
    });
    const obstacle = obstacleInJob(job);
    return [
      // GitLab checks the exit code of each entry, so each is a script of its own. But `set +e` and `exit` reach the later ones.
      ...linesOf(job.script)
        .map((line) => stepOf([line], obstacle))
        .filter(() => !/\bset \+e|(?:^|,)exit\b/.test(String(job.script))),
      stepOf([...linesOf(job.before_script), ...linesOf(job.script)], obstacle),
      stepOf(linesOf(job.after_script), 'has the gate in after_script, which cannot fail the job'),
    ];
  });
}

function obstacleInJob(job: Mapping): string | undefined {
  const only = [record(job.only).refs ?? job.only ?? []].flat().filter((ref) => typeof ref === 'string');
  if (only.length > 0 && only.every((ref) => /^(?:schedules|web|api|triggers|tags)$/.test(ref))) return NOT_ON_CHANGES;
  const rules = Array.isArray(job.rules) ? job.rules.flat().map(record) : [{}];
  const obstacles = rules.map((rule) => {
    const { when, allow_failure } = { ...job, ...rule };
    const isForOtherEvents = (condition: string): boolean =>
      /SOURCE\s*==\s*["'](?:schedule|web|api|trigger)["']|^\s*\$CI_COMMIT_TAG\s*$/.test(condition);
    if (when === 'never' || when === 'manual' || String(rule.if).split('||').every(isForOtherEvents))
      return NOT_ON_CHANGES;
    const codes = isRecord(allow_failure) ? [allow_failure.exit_codes].flat() : undefined;
    const isAllowed = codes ? codes.includes(1) || codes.includes(3) : isOn(allow_failure);
    return isAllowed ? 'has allow_failure, so it cannot fail the build' : undefined;
  });
  // The first rule that matches decides, so nothing after one without a condition is reached.
  const last = rules.findIndex((rule) => !rule.if && !rule.changes && !rule.exists);
  const reached = last === -1 ? obstacles : obstacles.slice(0, last + 1);
  return reached.includes(undefined) ? undefined : (reached.find((each) => each !== NOT_ON_CHANGES) ?? NOT_ON_CHANGES);
}
