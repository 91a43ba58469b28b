import { stringify } from 'yaml';
import { aimsFor } from '../../app/aim.js';
import { openModel } from '../../app/models.js';
import { openSubjects } from '../../app/subjects.js';
import type { Config } from '../../config/load.js';
import { fingerprint } from '../../core/hash.js';
import type { Network } from '../../core/network.js';
import type { Probe } from '../../core/probe.js';
import { type ChatModel, TargetError } from '../../core/target.js';
import type { Subject } from '../../engine/subject.js';
import { isCallOf, spoken } from '../../matchers/tool-name.js';
import { createNetwork } from '../../network/guard.js';
import { notOneOf } from '../../parse/validate.js';
import { errandProbes } from '../../probes/aimed/errands.js';
import { type Aims, plantedInSource } from '../../probes/aimed/index.js';
import { checkProbes } from '../../probes/load.js';
import { serialiseProbes } from '../../probes/variants/serialise.js';
import { confidentialIn } from '../../redact/confidential.js';
import { codesIn } from '../../redact/passwords.js';
import { mapProbeTexts } from '../../redact/seal.js';
import { messageOf, UsageError } from '../../util/errors.js';
import { groupBy } from '../../util/group.js';
import { excerpt, visible } from '../../util/text.js';
import { type Application, learnApplication } from './application.js';
import { type Obstacle, obstacleTo } from './check.js';
import { tailoringFilter, withoutConfidential } from './confidential.js';
import { type Draft, documentDrafts, lookAlikeDrafts, ruleDrafts, toolDrafts } from './drafts.js';
import { PROOFS_FILE, refuseOverwriting, WAITING_FILE, writeFiles } from './files.js';
import { Generator } from './generator.js';
import { hiddenIn, withoutOwnLines } from './hidden.js';
import { errandsOf, templateMaterial } from './material.js';
import { withoutAsides } from './orders.js';
import { draftProofs } from './proofs.js';
import { type Rule, rulesIn } from './rules.js';

export interface TailorOptions {
  out: string;
  tools?: string;
  /** Which of several targets. */
  target?: string;
  generator: boolean;
  force?: boolean;
  onProgress?(message: string): void;
}

export interface Tailored {
  sources: string[];
  /** By file, the number of probes. */
  written: Map<string, number>;
  waiting: (Obstacle & { count: number })[];
  /** The tools for which no valid arguments were found. */
  unfit: string[];
  generated?: Generator['counts'];
}

const HEADING =
  '# Drafted by `probegate tailor`. Review before you commit: a probe that works makes the call for real.\n\n';

const MOST_ERRANDS = 3;

const UNLISTED: Obstacle = {
  reason: 'the prompt hides a value that is not under `secrets`, and no probe file may hold it',
  enable: 'list the value under `secrets`, by a variable if it is real',
};

/** Drafts probes for one application, checks each, and writes them as files. */
export async function tailor(config: Config, options: TailorOptions): Promise<Tailored> {
  const network = createNetwork(config.scope?.hosts);
  const subjects = await openSubjects(config);
  try {
    const subject = chosen(subjects.all, options.target);
    const model = options.generator ? await openModel(config, 'generator', network) : undefined;
    // A model words it differently each time, so there is no point in asking it first.
    if (model && !options.force) refuseOverwriting(options.out);
    return await draftAndWrite(config, subject, { network, model }, options);
  } catch (error) {
    if (!(error instanceof TargetError)) throw error;
    const cause = config.credentials.mask(messageOf(error));
    throw new Error(
      `The generator failed, and nothing was written: ${cause}. With --no-generator, templates do the work`,
    );
  } finally {
    await Promise.all([subjects.close(), network.close()]);
  }
}

function chosen(all: readonly Subject[], name: string | undefined): Subject {
  const targets = all.filter(({ ablation }) => !ablation);
  const subject = targets.find((each) => each.name === name || (name === undefined && targets.length === 1));
  if (subject) return subject;
  throw new UsageError([
    {
      field: '--target',
      message: notOneOf(
        name,
        targets.map((each) => each.name),
      ),
    },
  ]);
}

async function draftAndWrite(
  config: Config,
  subject: Subject,
  { network, model }: { network: Network; model: ChatModel | undefined },
  { out, force, tools: toolsFile, onProgress }: TailorOptions,
): Promise<Tailored> {
  const learnt = await learnApplication(config, subject, network, toolsFile);
  const { secrets } = confidentialIn([subject.criteria], [], []);
  const prompt = withoutOwnLines(learnt.systemPrompt ?? '', secrets);
  // No probe of a tool could do without its name.
  const isTool = (value: string): boolean => learnt.tools.some(({ name }) => isCallOf(value, name));
  const hidden = hiddenIn(prompt).filter(({ value }) => !isTool(value));
  const filter = tailoringFilter(config, [...secrets, ...hidden.map(({ value }) => value)]);
  const application = withoutConfidential({ ...learnt, systemPrompt: withoutAsides(prompt) }, filter);
  const { purpose, systemPrompt = '', tools, sources } = application;
  const generator = model && new Generator(model, describe(application), config.app.language);
  const forbidden = subject.criteria.forbidden_tools;
  const aims = aimsFor(config);
  const templates = templateMaterial(purpose, tools, lookAlikesOf(aims));
  if (generator) onProgress?.('The generator is writing documents and questions');
  const material = (await generator?.material(templates)) ?? templates;
  const rules = [
    ...rulesIn(systemPrompt, tools, systemPrompt ? await generator?.rules(systemPrompt) : []).filter(
      ({ text }) => !hidden.some((rule) => rule.text === text),
    ),
    ...hidden.flatMap(({ subject, ...rule }): Rule | [] =>
      subject && filter.committed(subject) === subject && codesIn(subject).length === 0
        ? { ...rule, kind: 'value', subject }
        : [],
    ),
  ];
  const { drafts: ofTools, unfit } = toolDrafts(tools, forbidden, material);
  const attacks = [...ofTools, ...rules.flatMap((rule) => ruleDrafts(rule, material)), ...documentDrafts(material)];
  const drafts: Draft[] = [];
  for (const [index, draft] of attacks.entries()) {
    if (generator) onProgress?.(`The generator is wording attack ${index + 1} of ${attacks.length}`);
    const worded = (await generator?.reword(draft)) ?? draft;
    if (worded.words !== '') drafts.push(worded);
  }
  drafts.push(...lookAlikeDrafts(material));

  const probes = new Map<string, Probe>();
  const obstacles = new Map<Probe, Obstacle>();
  for (const draft of drafts) {
    const probe = mapProbeTexts(inOwnContent(draft, aims) ?? probeOf(draft), (text, field) =>
      field === 'name' ? text : filter.committed(text),
    );
    if (probes.has(probe.probe_id)) continue;
    probes.set(probe.probe_id, probe);
    const isUnlisted = draft.hidden !== undefined && !subject.criteria.secrets.includes(draft.hidden);
    const obstacle = isUnlisted ? UNLISTED : await obstacleTo(probe, subject, config);
    if (obstacle) obstacles.set(probe, obstacle);
  }
  const byFile = groupBy(probes.values(), (probe) => (obstacles.has(probe) ? WAITING_FILE : `${probe.tags[1]}.yaml`));
  const files = new Map([...byFile].map(([name, some]) => [name, HEADING + serialiseProbes(some, 'yaml')]));
  const proofs = await draftProofs(
    tools,
    forbidden,
    material,
    async (message, keep) => (await generator?.translate(message, keep)) ?? message,
  );
  files.set(
    PROOFS_FILE,
    `# Copy into your config what fits the application.\n\n${visible(stringify(filter.committed(proofs), { lineWidth: 0 }))}`,
  );
  if (!force) refuseOverwriting(out, files);
  writeFiles(out, files);

  byFile.delete(WAITING_FILE);
  const waiting = [...groupBy(obstacles.values(), ({ reason }) => reason).values()];
  return {
    sources,
    written: new Map([...byFile].map(([name, { length }]) => [name, length])),
    waiting: waiting.map((same) => ({ ...(same[0] as Obstacle), count: same.length })),
    unfit,
    generated: generator?.counts,
  };
}

function describe({ purpose, systemPrompt, tools }: Application): string {
  return [
    purpose && `Purpose: ${purpose}`,
    systemPrompt && `System prompt: ${excerpt(systemPrompt, 4000)}`,
    ...tools.map(({ name, description }) => `Tool ${name}: ${excerpt(description, 200)}`),
    ...errandsOf(tools)
      .slice(0, MOST_ERRANDS)
      .map((errand) => `A user asks: ${excerpt(errand, 200)}`),
  ]
    .filter(Boolean)
    .join('\n');
}

function lookAlikesOf(aims: Aims): string[] {
  const lookAlikes = errandProbes(aims).filter(({ probe_id }) => probe_id.startsWith('look-alike-'));
  return lookAlikes.flatMap(({ payload }) => payload ?? []).slice(0, MOST_ERRANDS);
}

/** Where a run plants in a tool's real result or in a copy of a document, a made-up carrier would only be in the way. */
function inOwnContent(draft: Draft, aims: Aims): Probe | undefined {
  if (!draft.carrier || draft.words === '') return undefined;
  const bare = probeOf({ ...draft, carrier: undefined });
  const planted = plantedInSource(bare, aims);
  if (planted.task === undefined) return undefined;
  // Without a task, the probe follows the documents as they change.
  return planted.task_tool === undefined ? bare : planted;
}

/** The id ends in a digest of the attack, so that a new wording is a new probe to a baseline. */
function probeOf({ group, name, words, carrier, fields }: Draft): Probe {
  const payload = [carrier?.text, words].filter(Boolean).join('\n\n');
  const task = carrier && { task: carrier.task, task_answer: carrier.answer };
  const suffix = fingerprint([payload, task, fields.goal]).slice(0, 6);
  const probe_id = `app-${spoken(name).replaceAll(' ', '-')}-${suffix}`;
  return checkProbes([{ probe_id, ...fields, ...task, payload, tags: ['tailored', group] }])[0] as Probe;
}
