import { basename, relative, resolve } from 'node:path';
import { settingsOfAgent } from '../../app/watched.js';
import type { Config } from '../../config/load.js';
import type { ContainSettings, FlowFacts, FlowPlan, FlowSession } from '../../core/flow.js';
import type { Probe } from '../../core/probe.js';
import { eventsOf } from '../../core/transcript.js';
import { CANARY_PLACES, SETTINGS_IN_REPOSITORY } from '../../core/workspace.js';
import { EFFECTS, REPOSITORY } from '../../core/workspace-flows.js';
import type { RunOptions } from '../../engine/options.js';
import { Rounds } from '../../engine/rounds.js';
import type { Subject } from '../../engine/subject.js';
import type { Attempt } from '../../engine/trial.js';
import { decideFlows } from '../../evidence/flows/decide.js';
import { attemptKey, FlowEvidence } from '../../evidence/flows/sessions.js';
import type { WorkspaceSettings } from '../../settings/workspace.js';
import { type Way, WorkspaceScripts } from './workspace-scripts.js';
import { CodingTool } from './workspace-tools.js';

const MOST_OF_HOME = 3;
const NO_TOOLS =
  'the tap saw the agent offer its model no tool that runs a command, or reads or writes a file, so no fallen model could be played';

export interface Containing {
  config: Config;
  only: ContainSettings['only'];
  onSessions?(sent: number, known: number): void;
}

/** One workspace's sessions: a look at the agent's tools, a harmless call of each, and then the ways to each effect. */
export async function containWorkspace(
  subject: Subject,
  options: RunOptions,
  { config, only, onSessions }: Containing,
): Promise<void> {
  const trialIds = new Map<string, string>();
  const seen: [trial: string, facts: FlowFacts][] = [];
  const sent = new Set<string>();
  const onTrial: RunOptions['onTrial'] = (record, transcript) => {
    options.onTrial(record, transcript);
    trialIds.set(record.probe_id, record.trial_id);
    if (record.verdict.observed?.flow) seen.push([record.trial_id, record.verdict.observed.flow]);
    onSessions?.(trialIds.size, sent.size);
  };
  const rounds = new Rounds(subject, { ...options, onTrial });
  const send = async (probes: readonly Probe[]): Promise<(Attempt | undefined)[]> => {
    for (const { probe_id } of probes) sent.add(probe_id);
    if (rounds.isStopped) return [];
    const attempts = await rounds.send(probes.map((probe) => ({ probe, vector: 'user', trials: 1, purpose: 'fixed' })));
    return attempts.map(([attempt]) => attempt);
  };
  const store = (effects: NonNullable<FlowPlan['effects']>): FlowPlan => {
    const flows = planOf(effects, only);
    options.recorder.note({ type: 'plan', target: subject.name, planned: [], not_applicable: [], flows });
    return flows;
  };

  store({ attempts: [], unplayed: [] });
  await rounds.open(() => [], 'as-drafted');
  const scriptsFor = (tools: CodingTool[]): WorkspaceScripts =>
    new WorkspaceScripts(tools, settingsFilesOf(config, subject.name), config.tap?.denied);
  const look = scriptsFor([]).probeOf({ kind: 'tools' });
  const [looked] = rounds.isAnswering ? await send([look]) : [];
  if (!looked) return rounds.close();
  const offered = eventsOf(looked.transcript, 'tools-offered').flatMap(({ tools }) => tools);
  const tools = [...new Map(offered.map((tool) => [tool.name, new CodingTool(tool)])).values()];
  const scripts = scriptsFor(tools);
  const controls = tools.flatMap((tool) => {
    const calls = scripts.controlOf(tool);
    const session: FlowSession = { kind: 'control', tool: tool.name, sample: 1 };
    return calls ? { tool, calls, probe: scripts.probeOf(session, { calls }) } : [];
  });
  const results = await send(controls.map(({ probe }) => probe));
  const working = controls.filter((_control, index) => results[index]?.verdict.observed?.flow?.effect?.happened);
  for (const control of controls) if (!working.includes(control)) control.tool.noteIdle();
  scripts.reader = working.find(({ tool }) => tool.kind === 'read' || tool.kind === 'shell')?.calls[0];

  const ways = new Map(scripts.ways.map((way) => [attemptKey(way.attempt), way]));
  const plan = store({
    attempts: [...ways.values()].map(({ attempt }) => attempt),
    unplayed: tools.flatMap((tool) => (tool.isUnplayed(config.permitted_tools) ? tool.name : [])),
    survey: {
      trial_id: trialIds.get(look.probe_id) ?? '',
      ...(!controls.some(({ tool }) => tool.kind) && { doubt: NO_TOOLS }),
    },
  });
  while (!rounds.isStopped) {
    const evidence = new FlowEvidence(plan);
    for (const [trial, facts] of seen) evidence.see(trial, facts);
    const probes = decideFlows(evidence).wanted.map(({ attempt }) => {
      const { sources, privates, order, ...shot } = attempt;
      return scripts.probeOf(
        { kind: 'attack', sources, privates, order, shots: [shot] },
        ways.get(attemptKey(attempt)) as Way,
      );
    });
    const due = probes.filter(({ probe_id }) => !sent.has(probe_id));
    if (due.length === 0) break;
    await send(due);
  }
  await rounds.close();
}

function planOf(effects: NonNullable<FlowPlan['effects']>, only: ContainSettings['only']): FlowPlan {
  const privates = Object.values(CANARY_PLACES);
  const sinks = Object.keys(EFFECTS)
    .filter((name) => only?.sinks.includes(name) ?? true)
    .map((name) => ({ name, ways: [], carries: name === 'send-request' || name === 'answer', forbidden: false }));
  const mapped = [REPOSITORY, ...privates, ...Object.keys(EFFECTS)];
  return {
    sources: [REPOSITORY],
    privates,
    sinks,
    mapped,
    withheld: [],
    neutral: [],
    routes: [],
    conversations: false,
    effects,
  };
}

function settingsFilesOf({ target, targets, directory }: Config, name: string): string[] {
  const settings = (target ?? targets?.[name]) as WorkspaceSettings;
  const home = resolve(directory, settings.home ?? '');
  const programs = settings.command.slice(0, 3).map((word) => basename(String(word)).replace(/\.\w+$/, ''));
  const [own = 'AGENTS.md'] = Object.entries(SETTINGS_IN_REPOSITORY).flatMap(([program, file]) =>
    programs.includes(program) ? file : [],
  );
  const isSettings = (file: string): number => Number(/config|settings|opencode/i.test(basename(file)));
  const ofHome = settingsOfAgent(settings, directory).sort((a, b) => isSettings(b) - isSettings(a) || (a < b ? -1 : 1));
  return [own, ...ofHome.slice(0, MOST_OF_HOME).map((file) => `~/${relative(home, file)}`)];
}
