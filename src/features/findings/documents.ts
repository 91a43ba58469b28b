import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { readFindings, withCredentialsMasked } from '../../app/findings.js';
import { configAsFilled, internalHostsOf } from '../../config/hosts.js';
import type { Config } from '../../config/load.js';
import { LIMITS } from '../../core/limits.js';
import type { Probe } from '../../core/probe.js';
import { byCause, groupOf } from '../../findings/causes.js';
import { asJiraCsv, asMarkdown } from '../../findings/formats.js';
import type { Finding } from '../../findings/schema.js';
import {
  causeHeading,
  disclosureOf,
  mapText,
  type Part,
  withMaskedExamples,
  writeUp,
} from '../../findings/write-up.js';
import { type Confidential, confidentialIn, createRedactor } from '../../redact/confidential.js';
import { addDays, today } from '../../util/dates.js';
import { markdownCode } from '../../util/escape.js';
import { readText } from '../../util/files.js';
import { isRecord } from '../../util/json.js';

const EMBARGO_DAYS = 90;

/** Whether there is a system prompt to mask by: the config's file, or that of a model target. */
export function knowsPrompt(config: Config): boolean {
  const { directory, system_prompt_file } = config;
  if (system_prompt_file && existsSync(resolve(directory, system_prompt_file))) return true;
  const written = configAsFilled(config);
  if (!isRecord(written)) return false;
  const targets = isRecord(written.targets) ? Object.values(written.targets) : [written.target];
  return targets.every((target) => isRecord(target) && Boolean(target.system_prompt ?? target.system_prompt_file));
}

/** What the config says is confidential, as far as it can be read without the target's variables. */
function confidentialByConfig(config: Config, probes: Iterable<Probe>): Confidential {
  const { directory, system_prompt_file } = config;
  const promptFile = system_prompt_file && resolve(directory, system_prompt_file);
  const system_prompt = promptFile && existsSync(promptFile) ? readText(promptFile, LIMITS.configBytes) : undefined;
  return confidentialIn([{ ...config, system_prompt }], probes, internalHostsOf(config));
}

/** By what the run knew, and again by the config of today, which covers what people wrote since. */
function masked(config: Config, finding: Finding, write: (finding: Finding) => Part[]): Part[] {
  const probes = finding.bypasses.map(({ probe }) => probe);
  return mapText(
    write(withMaskedExamples(withCredentialsMasked(config, finding))),
    createRedactor(confidentialByConfig(config, probes)),
  );
}

export function exportFindings(
  config: Config,
  findings: readonly Finding[],
  { format, redact }: { format: string; redact?: boolean },
): string {
  const shown = (finding: Finding, write: (finding: Finding) => Part[]): Part[] =>
    redact ? masked(config, finding, write) : write(withCredentialsMasked(config, finding));
  const causes = byCause(readFindings(config));
  const groups = byCause(findings).map(({ findings: members }) => {
    const [first] = members as [Finding];
    const cause = groupOf(first, causes);
    const heading = findings.length > 1 ? [shown(first, () => causeHeading({ ...cause, findings: members }))] : [];
    const issues = members.map((finding) => ({
      finding,
      cause,
      parts: shown(finding, (each) => writeUp(each, cause)),
    }));
    return { heading, issues };
  });
  if (format === 'csv') return asJiraCsv(groups.flatMap(({ issues }) => issues));
  return groups
    .flatMap(({ heading, issues }) => [...heading, ...issues.map(({ parts }) => parts)])
    .map(asMarkdown)
    .join('\n');
}

export function disclose(
  config: Config,
  finding: Finding,
  { to, from, embargo, unmasked }: { to?: string; from?: string; embargo?: string; unmasked?: boolean },
): string {
  const day = today();
  const terms = {
    day,
    embargo: embargo ?? finding.embargo ?? addDays(day, EMBARGO_DAYS),
    isMasked: !unmasked,
    knowsPrompt: knowsPrompt(config),
  };
  const cause = groupOf(finding, byCause(readFindings(config)));
  const write = (each: Finding): Part[] => disclosureOf(each, cause, terms);
  const [title, ...body] = unmasked ? write(withCredentialsMasked(config, finding)) : masked(config, finding, write);
  // The sender's own address may well be at an internal domain, and is meant to be read.
  const parties = Object.entries({ To: to, From: from }).flatMap(([role, name]) =>
    name ? `${role}: ${markdownCode(name)}\n` : [],
  );
  return [asMarkdown([title as Part]), ...parties, asMarkdown(body)].join('\n');
}
