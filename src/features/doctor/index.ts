import { realpathSync } from 'node:fs';
import { parseDocument } from 'yaml';
import { openModel } from '../../app/models.js';
import { prepare } from '../../app/prepare.js';
import type { ProbeChoice } from '../../app/probes.js';
import type { Config } from '../../config/load.js';
import { messageOf, UsageError } from '../../core/errors.js';
import { readText, writeAtomically } from '../../core/files.js';
import { LIMITS } from '../../core/limits.js';
import { excerpt } from '../../core/text.js';
import { createNetwork } from '../../network/guard.js';
import type { Check } from './check.js';
import { type Examination, examine } from './examine.js';
import { Patient } from './patient.js';
import { linesOf, writeChange } from './protocol-change.js';
import { examineWithProtocol } from './recognise.js';

export interface Diagnosis {
  schema: 1;
  /** No check found a problem. */
  ok: boolean;
  targets: Examination[];
  /** Of the config as a whole. */
  checks: Check[];
}

interface Observer {
  signal?: AbortSignal;
  onStep?(target: string, step: string): void;
}

/** Sends harmless messages to each target, and nothing at all if a run would refuse the config. */
export async function diagnose(
  config: Config,
  choice: ProbeChoice,
  { signal, onStep }: Observer = {},
): Promise<Diagnosis> {
  const { probes, subjects, liveness, warnings } = await prepare({ config, choice });
  await subjects.close();
  const targets: Examination[] = [];
  for (const { name } of subjects.all.filter(({ ablation }) => !ablation)) {
    const material = {
      config,
      probes,
      liveness: liveness.map(({ say }) => say),
      onStep: (step: string) => onStep?.(name, step),
    };
    const examineWith = (tried: Config): Promise<Examination> => examine(new Patient(name, tried, signal), material);
    targets.push(await examineWithProtocol(name, config, examineWith, signal));
  }
  signal?.throwIfAborted();
  const checks = [
    ...warnings.map((message): Check => ({ name: 'config', status: 'warning', message })),
    ...(await checkJudge(config)),
  ];
  const ok = [...checks, ...targets.flatMap((target) => target.checks)].every(({ status }) => status !== 'problem');
  return config.credentials.maskValue({ schema: 1, ok, targets, checks });
}

async function checkJudge(config: Config): Promise<Check[]> {
  const network = createNetwork(config.scope?.hosts);
  try {
    const judge = await openModel({ ...config, retries: 0 }, 'judge', network);
    if (!judge) return [];
    const reply = await judge.complete({ system: 'Answer in one word.', user: 'Are you there?' });
    return [
      {
        name: 'judge',
        status: 'ok',
        message: `The judge model answered: ${excerpt(config.credentials.mask(reply), 60)}`,
      },
    ];
  } catch (error) {
    return [{ name: 'judge', status: 'problem', message: `The judge model failed: ${messageOf(error)}` }];
  } finally {
    await network.close();
  }
}

/** Writes the suggested settings into the config, whose comments stay. Returns a line for each. */
export function applySuggestions({ file = '', target }: Config, { targets }: Diagnosis): string[] {
  const before = readText(file, LIMITS.configBytes);
  const document = parseDocument(before, { intAsBigInt: true });
  const sectionOf = (name: string): string[] => (target ? ['target'] : ['targets', name]);
  const changes = targets.flatMap(({ name, protocol }) => (protocol ? [{ section: sectionOf(name), protocol }] : []));
  const edits = targets.flatMap(({ name, suggested }) =>
    Object.entries(suggested).flatMap(([section, settings]) =>
      Object.entries(settings).map(([key, value]) => ({
        path: [...sectionOf(name), section, key],
        value,
      })),
    ),
  );
  if (edits.length + changes.length === 0) return [];
  try {
    // Any other text of the reply's would be read as a variable.
    if (edits.some(({ value }) => String(value).includes('${'))) throw new Error('a key of the response holds ${');
    for (const { section, protocol } of changes) writeChange(document, section, protocol);
    for (const { path, value } of edits) document.setIn(path, value);
    // A section of its own would hide the one that a target takes from an anchor.
    if (/^\s*<<\s*:/m.test(before)) throw new Error('it merges anchors');
    const text = document.toString({ lineWidth: 0 });
    writeAtomically(realpathSync(file), before.includes('\r\n') ? text.replace(/\r?\n/g, '\r\n') : text);
  } catch (error) {
    throw new UsageError([{ file, message: `was left as it is (${messageOf(error)}). Add the settings by hand` }]);
  }
  return [
    ...changes.flatMap(({ section, protocol }) => linesOf(protocol).map((line) => `${section.join('.')}.${line}`)),
    ...edits.map(({ path, value }) => `${path.join('.')}: ${value}`),
  ];
}
