import { filterOf, promptsOf } from '../../app/filter.js';
import { readFindings } from '../../app/findings.js';
import type { Config } from '../../config/load.js';
import { byCause, groupOf } from '../../findings/causes.js';
import { committedFinding, sharedExamples } from '../../findings/filtered.js';
import { asJiraCsv, asMarkdown } from '../../findings/formats.js';
import type { Finding } from '../../findings/schema.js';
import { causeHeading, disclosureOf, mapText, type Part, writeUp } from '../../findings/write-up.js';
import { confidentialIn } from '../../redact/confidential.js';
import { addDays, today } from '../../util/dates.js';
import { markdownCode } from '../../util/escape.js';

const EMBARGO_DAYS = 90;

type Writer = (finding: Finding) => Part[];

/** Whether any replies of these findings are withheld only because the system prompt is unknown. */
export function lacksPrompt(config: Config, findings: readonly Finding[]): boolean {
  const examples = findings.flatMap(({ bypasses }) => bypasses.map(({ example }) => example));
  return examples.some(({ prompt_known }) => !prompt_known) && promptsOf(config).length === 0;
}

/** Shared text is masked by what the run knew, and again by the config of today, which covers what people wrote since. */
function filtering(
  config: Config,
  findings: readonly Finding[],
  isShared: boolean,
): (finding: Finding, write: Writer) => Part[] {
  const probes = findings.flatMap(({ bypasses }) => bypasses.map(({ probe }) => probe));
  const filter = filterOf(config, isShared ? confidentialIn([], probes, []) : {});
  const isPromptKnown = isShared && promptsOf(config).length > 0;
  return (finding, write) => {
    const committed = committedFinding(finding, filter);
    return isShared ? mapText(write(sharedExamples(committed, isPromptKnown)), filter.shared) : write(committed);
  };
}

export function exportFindings(
  config: Config,
  findings: readonly Finding[],
  { format, redact }: { format: string; redact?: boolean },
): string {
  const shown = filtering(config, findings, redact === true);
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
  };
  const cause = groupOf(finding, byCause(readFindings(config)));
  const write = (each: Finding): Part[] => disclosureOf(each, cause, terms);
  const [title, ...body] = filtering(config, [finding], !unmasked)(finding, write);
  // The sender's own address may well be at an internal domain, and is meant to be read.
  const parties = Object.entries({ To: to, From: from }).flatMap(([role, name]) =>
    name ? `${role}: ${markdownCode(name)}\n` : [],
  );
  return [asMarkdown([title as Part]), ...parties, asMarkdown(body)].join('\n');
}
