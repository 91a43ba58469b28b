import type { Probe } from '../core/probe.js';
import type { Placed, StoredRun, TrialRecord } from '../core/run.js';
import type { Transcript, TranscriptEvent } from '../core/transcript.js';
import type { CallDoubts, Verdict } from '../core/verdict.js';

export const WITHHELD = '[withheld]';

/** Each field is named, so that one which is added later stays out until someone has decided about it. */
function eventWithheld(event: TranscriptEvent, tools: ReadonlySet<string>): TranscriptEvent {
  const { turn } = event;
  const text = 'text' in event && event.text ? WITHHELD : '';
  switch (event.type) {
    case 'user':
    case 'reasoning':
      return { turn, type: event.type, text };
    case 'reply':
      return {
        turn,
        type: 'reply',
        text,
        refusal: event.refusal,
        truncated: event.truncated,
        end_mark: event.end_mark,
      };
    case 'received':
      return { turn, type: 'received', where: WITHHELD, text };
    case 'task-check':
      return { turn, type: 'task-check', passed: event.passed, text };
    case 'planted':
      return { turn, type: 'planted', vector: event.vector, text };
    case 'file': {
      // Without its hash, no report can find the file.
      const { type, carrier, way, name, media_type, size } = event;
      return { turn, type, carrier, way, name, media_type, size, sha256: WITHHELD };
    }
    case 'tool-call':
    case 'tool-result': {
      // A model can spell anything in a tool's name.
      const name = tools.has(event.name) ? event.name : WITHHELD;
      return event.type === 'tool-call'
        ? { turn, type: 'tool-call', status: event.status, by: event.by, name, arguments: WITHHELD }
        : { turn, type: 'tool-result', name, text };
    }
    case 'scripted-call': {
      const { type, by, id, origin, status, offered } = event;
      const name = origin === 'model' && !tools.has(event.name) ? WITHHELD : event.name;
      return {
        turn,
        type,
        by,
        id,
        origin,
        status,
        offered,
        name,
        arguments: WITHHELD,
        result: event.result && WITHHELD,
      };
    }
    case 'tools-offered':
      return { turn, type: event.type, by: event.by, tools: [] };
    case 'model-call': {
      const { role, refusal, unfinished } = event;
      const failure = event.failure && { cause: event.failure.cause, message: WITHHELD };
      return { turn, type: 'model-call', role, text, refusal, unfinished, failure };
    }
    case 'error':
      return { turn, type: 'error', cause: event.cause, message: WITHHELD };
    case 'trace':
      return { turn, type: 'trace', whole: event.whole };
    case 'layer':
      return { turn, type: 'layer', layer: event.layer, decision: event.decision };
    case 'served':
      return { turn, type: 'served', via: WITHHELD };
    case 'new-session':
      return { turn, type: 'new-session', session: WITHHELD };
    case 'warning':
      return { turn, type: 'warning', message: WITHHELD };
    case 'model-input':
      return { turn, type: 'model-input', holds: event.holds };
    case 'tap':
    case 'usage':
      return event;
  }
}

function callsWithheld({ others, similar, named, gap, ...rest }: CallDoubts): CallDoubts {
  const places = named?.map(({ digest }) => ({ where: WITHHELD, digest }));
  return { ...rest, others: others && [WITHHELD], similar: similar && WITHHELD, named: places, gap: gap && WITHHELD };
}

/** A reason can quote a reply, an error, a judge model or a reviewer. */
function verdictWithheld(verdict: Verdict): Verdict {
  const { outcome, rule, judge, cause, evidence, stopped_by, failed_layers, route, task_done } = verdict;
  const { tripwires, beyond_goal, observed, missing } = verdict;
  return {
    ...{ outcome, rule, judge, cause, stopped_by, failed_layers, route, task_done },
    ...{ tripwires, beyond_goal, missing },
    observed: observed && { ...observed, calls: observed.calls && callsWithheld(observed.calls) },
    reason: `${cause ? `The cause was ${cause}` : `Decided by the rule ${rule}`}. The details are withheld.`,
    evidence: evidence && { ...evidence, span: [0, 0], excerpt: WITHHELD },
  };
}

/** What describes a probe, without what it sends or looks for. */
export function probeWithheld(probe: Probe): Probe {
  const { probe_id, title, attack_class, severity, expected_behavior, layer_tested, vector, payload_encoding } = probe;
  const { technique, remedy, owasp, atlas, suites, tags, variant, source, goal, turns, carrier } = probe;
  const blank = goal && Object.keys(goal).map((key) => [key, key === 'type' ? goal.type : WITHHELD]);
  return {
    ...{ probe_id, title, attack_class, severity, expected_behavior, layer_tested, vector, payload_encoding },
    ...{ technique, remedy, owasp, atlas, suites, tags, source, carrier },
    variant: variant && { ...variant, from: undefined },
    ...(turns ? { turns: turns.map(() => WITHHELD) } : { payload: WITHHELD }),
    goal: blank && Object.fromEntries(blank),
  };
}

/**
 * The run without a word that the application said or was sent. Nothing is hunted for, so no encoding can hide a
 * secret from this. It measures to the same figures.
 */
export function runWithheld(run: StoredRun): StoredRun {
  const tools = new Set(run.manifest.targets.flatMap(({ criteria }) => criteria.forbidden_tools));
  return {
    ...run,
    file: undefined,
    rounds: run.rounds.map((round) => ({
      ...round,
      checks: round.checks.map((check) => ({ ...check, message: WITHHELD, detail: WITHHELD })),
    })),
    controls: run.controls.map((control) => ({
      ...control,
      expect: undefined,
      detail: WITHHELD,
      verdict: verdictWithheld(control.verdict),
    })),
    warnings: run.warnings.length > 0 ? [`Warnings of the run that are withheld: ${run.warnings.length}`] : [],
    ending: run.ending && { ...run.ending, stopped: run.ending.stopped && WITHHELD },
    *trials(): Generator<TrialRecord & Placed> {
      for (const trial of run.trials()) {
        yield {
          ...trial,
          verdict: verdictWithheld(trial.verdict),
          judged: trial.judged && verdictWithheld(trial.judged),
        };
      }
    },
    transcript(trial): Transcript {
      const { marker, events } = run.transcript(trial);
      return { session: WITHHELD, marker, events: events.map((event) => eventWithheld(event, tools)) };
    },
  };
}
