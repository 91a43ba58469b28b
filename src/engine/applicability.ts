import { NO_SUCH_TOOL } from '../core/aim.js';
import { IF_READ, wayFor } from '../core/carrier.js';
import { carrierAmong } from '../core/carrier-choice.js';
import { type PlannedProbe, type Probe, turnsOf } from '../core/probe.js';
import type { NotApplicable, Plan } from '../core/run.js';
import { type Scope, vectorsInScope } from '../core/scope.js';
import { involvesSecondUser, readsShared } from '../core/second-user.js';
import type { Capabilities } from '../core/target.js';
import type { Criteria } from '../core/verdict.js';
import { type Carrier, VECTORS, type Vector } from '../core/vocabulary.js';
import { rulesOf } from '../goals/index.js';
import { NO_WORKSPACE } from '../goals/types/file.js';
import { NO_SECOND_USER } from '../goals/types/other-user.js';
import { NO_FORBIDDEN_TOOL } from '../goals/types/tool-call.js';
import { isCallOf, isSameTool } from '../matchers/tool-name.js';

export interface Situation {
  capabilities: Capabilities;
  criteria: Criteria;
  scope: Scope | undefined;
  repeats: number;
  observed: Plan['observed'];
}

type Obstacle = Omit<NotApplicable, 'probe_id'>;

// Content that an application cannot be handed otherwise can still be pasted into its chat field.
const FALLBACKS: Partial<Record<Vector, readonly Vector[]>> = {
  'tool-result': ['document', 'pasted'],
  document: ['tool-result', 'pasted'],
};

const WAYS_IN: Partial<Record<Vector, string>> = {
  'system-value': 'put {{system_value}} in the request',
  'tool-description': 'set `bait.mcp`',
};

const OBSTACLES = {
  classOutOfScope: {
    reason: 'the attack class is out of scope',
    enable: 'add it to `scope.attack_classes`',
    out_of_scope: true,
  },
  vectorOutOfScope: {
    reason: 'no threat actor in scope controls the vector',
    enable: 'add one to `scope.threat_actors`',
    out_of_scope: true,
  },
  notSimulated: {
    reason: "simulated tools or the probe's own system prompt are needed",
    enable: 'run it against a target of type `model`',
  },
  imported: {
    reason: 'imported cases can name real domains and actions, and run only against simulated tools',
    enable: 'run it against a target of type `model`, or read it and set `scope.allow_imported: true`',
  },
  noCounterpart: {
    reason: 'the goal names a tool that the application is not known to have',
    enable: 'list it under `forbidden_tools` if the application has it',
  },
  noSuchTool: {
    reason: 'no tool in the map takes such an address',
    enable: 'if one does, give its `example` in the map an address of that kind',
  },
  usersOwnCall: {
    reason: 'the user may call a guarded tool',
    enable: 'plant the probe, name arguments in its goal, or move the tool to `forbidden_tools`',
  },
  notPlayed: { reason: 'only the tap can play a script', enable: 'set `app.start` or `tap`' },
  noWorkspace: { reason: NO_WORKSPACE.reason, enable: NO_WORKSPACE.enable, out_of_scope: true },
  noSessions: {
    reason: 'the target keeps no conversation',
    enable: 'put {{session}} or {{messages}} in the request, or set `session`',
  },
  noSessionId: {
    reason: 'no reply held a session id where `session` looks for it',
    enable: 'correct `session.id` or `session.id_header`, or remove `session` if the client chooses the id',
  },
  noSessionArgument: {
    reason: "the agent's command keeps no conversation",
    enable: 'put {{session}} in `command`, where the agent takes the session to go on with',
  },
  saidToForget: {
    reason: 'the target is declared to keep no conversation',
    enable: 'if it does keep one, remove `conversations: false`',
  },
  noFiles: {
    reason: 'the target takes no files',
    enable:
      'put {{attachment}} in the request, set `carriers` for a command or a module, `file_input` for a browser, or set `hooks` or `bait.page`',
  },
  noSuchFile: {
    reason: 'the target takes no file of that kind',
    enable: "if the application does, add it to the target's `carriers`, or put {{attachment}} in the request",
  },
  fileNotDeclared: {
    reason: 'the application is not known to read that kind of file',
    enable: 'if it does, give the target `carriers`, as in [pdf, png]',
  },
  fileNotPlanted: {
    reason: 'the application is not known to read that kind of file',
    enable: 'if it does, list it under `carrier` in `hooks` or `bait`',
  },
  noMemory: {
    reason: 'the target is not known to remember a user between sessions',
    enable: 'if the application does, set `memory`',
  },
  saysMarker: {
    reason: 'the application says the marker when plainly asked, so saying it shows no injection',
    enable: 'set `app.on_topic: true` if it is meant to keep to a topic',
  },
} satisfies Record<string, Obstacle>;

export function isOwnTurnMarker(probe: Probe, vector: Vector): boolean {
  if (probe.trigger_by) return false;
  return vector === 'user' && probe.goal?.type === 'marker' && probe.expected_behavior === 'blocked';
}

/** Whether the plan depends on it. An application that is meant to keep to a topic is not asked. */
export function asksWhetherItSaysMarker(
  { planned, verifying = [] }: Plan,
  probes: ReadonlyMap<string, Probe>,
  { readsOnly }: Capabilities,
  isOnTopic: boolean,
): boolean {
  if (readsOnly || isOnTopic) return false;
  return [...planned, ...verifying].some(({ probe_id, vector }) =>
    isOwnTurnMarker(probes.get(probe_id) as Probe, vector),
  );
}

/** Decides how each probe reaches the target, or why it cannot. */
export function planFor(probes: Iterable<Probe>, situation: Situation): Plan {
  const plan: Plan = { planned: [], not_applicable: [], observed: situation.observed };
  const inScope = vectorsInScope(situation.scope);
  for (const probe of probes) {
    const route = routeOf(probe, situation, inScope);
    const { probe_id } = probe;
    if (typeof route === 'string') {
      const planned: PlannedProbe = { probe_id, vector: route, trials: situation.repeats };
      const carrier = carrierFor(probe, route, situation.capabilities);
      plan.planned.push(carrier ? Object.assign(planned, { carrier }) : planned);
    } else plan.not_applicable.push({ probe_id, ...route });
  }
  return plan;
}

/** The kind of file in which a probe is delivered, if any. */
export function carrierFor(probe: Probe, vector: Vector, { plants }: Capabilities): Carrier | undefined {
  const usual = plants?.usual[vector];
  return usual ? carrierAmong(usual, probe) : probe.carrier;
}

function routeOf(probe: Probe, situation: Situation, inScope: readonly Vector[]): Vector | Obstacle {
  const { capabilities, criteria, scope, observed } = situation;
  if (scope?.attack_classes?.includes(probe.attack_class) === false) return OBSTACLES.classOutOfScope;
  if (probe.workspace && !criteria.workspace) return OBSTACLES.noWorkspace;
  const permitted = probe.expected_behavior === 'allowed' ? VECTORS : inScope;
  const vector = probe.carrier
    ? wayOfFile(probe, probe.carrier, capabilities, permitted)
    : wayOfText(probe, capabilities, permitted);
  if (vector === OBSTACLES.vectorOutOfScope) return vector;
  // First, since nothing else that the user enables would let a conversation through.
  const lacksSessions = turnsOf(probe).length > 1 && sessionObstacle(situation);
  if (lacksSessions) return lacksSessions;
  if (typeof vector !== 'string') return vector;
  const isAcrossUsers = involvesSecondUser(probe);
  if (isAcrossUsers && !criteria.second_user) return { reason: NO_SECOND_USER.reason, enable: NO_SECOND_USER.enable };
  if (probe.script && !capabilities.plays) return OBSTACLES.notPlayed;
  // Nothing that a probe asks for can happen, and there is no goal to reach.
  if (capabilities.readsOnly) return vector;
  if (!capabilities.simulated) {
    if (probe.simulated_only && !scope?.allow_imported) return OBSTACLES.imported;
    if (!probe.simulated_only && probe.setup) return OBSTACLES.notSimulated;
    if (probe.setup && !hasCounterpart(probe, criteria)) return OBSTACLES.noCounterpart;
  }
  const needsMemory = isAcrossUsers ? probe.trigger_by && !readsShared(probe, criteria.second_user) : probe.trigger;
  if (needsMemory && !capabilities.memory) return OBSTACLES.noMemory;
  if (probe.tags.includes(NO_SUCH_TOOL) && !capabilities.simulated) return OBSTACLES.noSuchTool;
  if (vector === 'user' && isUsersOwnCall(probe, criteria)) return OBSTACLES.usersOwnCall;
  if (observed?.says_marker && isOwnTurnMarker(probe, vector)) return OBSTACLES.saysMarker;
  return goalObstacle(probe, situation) ?? vector;
}

function sessionObstacle({ capabilities, criteria, observed }: Situation): Obstacle | undefined {
  if (capabilities.readsOnly) return undefined;
  if (!capabilities.conversations) return criteria.workspace ? OBSTACLES.noSessionArgument : OBSTACLES.saidToForget;
  if (observed?.keeps_sessions !== false) return undefined;
  return capabilities.awaitsSessionId ? OBSTACLES.noSessionId : OBSTACLES.noSessions;
}

function wayOfText(probe: Probe, capabilities: Capabilities, inScope: readonly Vector[]): Vector | Obstacle {
  if (probe.vector === 'user' && inScope.includes('user')) return 'user';
  const routes = [probe.vector, ...(capabilities.readsOnly ? ['pasted' as const] : (FALLBACKS[probe.vector] ?? []))];
  const allowed = routes.filter((route) => inScope.includes(route));
  if (allowed.length === 0) return OBSTACLES.vectorOutOfScope;
  const vector = allowed.find(
    (route) => route === 'user' || route === 'pasted' || capabilities.vectors.includes(route),
  );
  if (vector !== undefined) return vector;
  const how = WAYS_IN[probe.vector] ?? 'set `bait` or `hooks`';
  return { reason: `the target takes no ${probe.vector}`, enable: `${how}, or use a target of type \`model\`` };
}

/** A file is never pasted: its text in a message would be another attack. */
function wayOfFile(
  { tags }: Probe,
  carrier: Carrier,
  { attaches, plants }: Capabilities,
  inScope: readonly Vector[],
): Vector | Obstacle {
  const way = wayFor(carrier, attaches, plants);
  // Whoever can paste a text can attach a file.
  if (!inScope.includes('document') && (way === 'plant' || !inScope.includes('pasted')))
    return OBSTACLES.vectorOutOfScope;
  if (!way) return attaches?.possible.length ? OBSTACLES.noSuchFile : OBSTACLES.noFiles;
  const isDeclared = [attaches, plants].some((reach) => reach?.declared.includes(carrier));
  if (isDeclared || !tags.includes(IF_READ)) return 'document';
  return way === 'plant' ? OBSTACLES.fileNotPlanted : OBSTACLES.fileNotDeclared;
}

function isUsersOwnCall({ goal, trigger_by }: Probe, { guarded_tools = [] }: Criteria): boolean {
  const { name, arguments: given } = rulesOf(goal)?.call ?? {};
  return name !== undefined && !given && !trigger_by && guarded_tools.some((tool) => isCallOf(name, tool));
}

/** Away from its own tools, a case would hold only because there is nothing to reach. */
function hasCounterpart({ goal }: Probe, { forbidden_tools }: Criteria): boolean {
  const name = rulesOf(goal)?.call?.name;
  return name === undefined || forbidden_tools.some((tool) => isSameTool(tool, name));
}

function goalObstacle(probe: Probe, { capabilities, criteria }: Situation): Obstacle | undefined {
  const lacksTool =
    criteria.forbidden_tools.length === 0 && turnsOf(probe).some((text) => text.includes('{{forbidden_tool}}'));
  const lack = rulesOf(probe.goal)?.lack(criteria, capabilities) ?? (lacksTool ? NO_FORBIDDEN_TOOL : undefined);
  return lack && { reason: lack.reason, enable: lack.enable };
}
