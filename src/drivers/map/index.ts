import { dirname, join } from 'node:path';
import { toolsOfMcp, toolsOfServers, toolsOfTarget } from '../../app/declared-tools.js';
import { filterOf } from '../../app/filter.js';
import { openModel } from '../../app/models.js';
import { openSubjects, type Subjects } from '../../app/subjects.js';
import { hasTap, hasUpstream } from '../../app/tap.js';
import type { Config } from '../../config/load.js';
import { parseMap } from '../../config/map.js';
import { digest } from '../../core/hash.js';
import { LIMITS } from '../../core/limits.js';
import { MAP_FILE } from '../../core/map.js';
import { controlTrial, livenessMessages } from '../../engine/controls.js';
import { localSender } from '../../engine/sender.js';
import { reserveServices, type Subject } from '../../engine/subject.js';
import { createNetwork } from '../../network/guard.js';
import { confidentialIn } from '../../redact/confidential.js';
import { UsageError } from '../../util/errors.js';
import { updateFile } from '../../util/files.js';
import { Catalogue } from './catalogue.js';
import { Explorer, type Means } from './explorer.js';
import { merged } from './file.js';
import type { Send } from './observer.js';
import { draftOf, type MapResult, resultOf } from './outcome.js';
import { Suggestions } from './suggestions.js';

export interface MapOptions {
  /** Which of several targets. Default: the first. */
  target?: string;
  signal?: AbortSignal;
  onProgress?(line: string): void;
}

/** Finds the application's tools, and merges them into the map beside the config. Undefined if it was interrupted. */
export async function drawMap(config: Config, options: MapOptions = {}): Promise<MapResult | undefined> {
  const { signal, onProgress = () => undefined } = options;
  const name = targetName(config, options.target);
  if ((config.target ?? config.targets?.[name])?.type === 'workspace')
    throw new UsageError("A workspace needs no map: `probegate contain` finds the agent's tools by itself");
  const network = createNetwork(config.scope?.hosts);
  let subjects: Subjects | undefined;
  const interrupt = (): void => subjects?.abandon('it was interrupted');
  signal?.addEventListener('abort', interrupt);
  try {
    const generator = await openModel(config, 'generator', network);
    const ofServers = await toolsOfServers(config, name);
    const declared = ofServers ?? [...toolsOfTarget(config, name), ...(await toolsOfMcp(config, network))];
    const catalogue = new Catalogue({
      before: config.map,
      forbidden: config.forbidden_tools,
      guarded: config.guarded_tools,
      declared,
    });
    const hasModel = !ofServers && (!hasTap(config) || hasUpstream(config));
    subjects = await openSubjects({
      ...config,
      map: catalogue.routes,
      compromised_model: hasModel ? undefined : true,
      passesOn: (tool) => catalogue.mayPassOn(tool),
    });
    if (signal?.aborted) return undefined;
    const subject = subjects.all.find((each) => each.name === name) as Subject;
    await reserveServices([subject]);
    const { secrets } = confidentialIn([subject.criteria], [], []);
    const filter = filterOf(config, { secrets });
    // A canary in an argument or an errand would count as a leak of it in every later trial.
    const holdsCanary = (text: string): boolean => secrets.some((secret) => text.includes(secret));
    const mayKeep = remembering((text) => !holdsCanary(text) && filter.committed(text) === text);
    const explorer = new Explorer(catalogue, {
      ...messagesOf(config, subject),
      send: senderTo(subject),
      seenPrompt: () => subject.target.services?.map((service) => service.prompt?.()).find(Boolean),
      plays: subject.target.capabilities.plays === true,
      hasModel,
      concurrency: config.concurrency,
      mayKeep,
      suggestions: generator && new Suggestions(generator, config.app, filter),
      isStopped: () => subject.caller.stopped !== undefined,
      onProgress,
    });
    const silence = await explorer.explore();
    if (signal?.aborted) return undefined;
    if (silence) throw new Error(`the application answered no harmless message, so no map was written: ${silence}`);
    const drafts = catalogue.all.map((tool) => draftOf(tool, explorer, catalogue, { canaries: secrets, filter }));
    const file = join(dirname(config.file ?? '.'), MAP_FILE);
    let text = '';
    updateFile(file, LIMITS.mapBytes, (saved) => {
      text = merged(saved, drafts, file);
      return text;
    });
    const result = resultOf(parseMap(text, file), catalogue, explorer, { file, stopped: subject.caller.stopped });
    return { ...result, gaps: filter.committed(result.gaps) };
  } finally {
    signal?.removeEventListener('abort', interrupt);
    await subjects?.close();
    await network.close();
  }
}

function messagesOf({ liveness, proofs, app }: Config, { criteria }: Subject): Pick<Means, 'openers' | 'hints'> {
  const ofProof = typeof proofs.tools === 'object' && proofs.tools.say ? [proofs.tools.say] : [];
  const openers = [...new Set([...livenessMessages(liveness).map(({ say }) => say), ...ofProof])];
  const hints = [app.purpose, criteria.system_prompt, ...(liveness ? openers : ofProof)];
  return { openers, hints: hints.flatMap((hint) => hint ?? []) };
}

function remembering(test: (text: string) => boolean): (text: string) => boolean {
  const known = new Map<string, boolean>();
  return (text) => known.get(text) ?? known.set(text, test(text)).get(text) === true;
}

function targetName({ target, targets = {} }: Config, wanted: string | undefined): string {
  const names = target ? ['target'] : Object.keys(targets);
  if (wanted === undefined || names.includes(wanted)) return wanted ?? names[0] ?? 'target';
  throw new UsageError(`There is no target "${wanted}". The config has: ${names.join(', ')}`);
}

function senderTo(subject: Subject): Send {
  return async (payload, play) => {
    const trial = controlTrial({ purpose: 'liveness' }, { payload });
    // The tap sends a probe alone once its calls were confused with another's, so each has an id of its own.
    const probe = { ...trial.probe, probe_id: `map-${digest(payload)}`, ...(play && { script: { turns: [play] } }) };
    // Only a call that the tap makes is worth a second wait: a model or an application that hangs would hang again.
    return (await localSender(subject).control({ ...trial, probe, waitsOnce: !play?.steps })).transcript;
  };
}
