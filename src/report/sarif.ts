import { gzipSync } from 'node:zlib';
import { digest } from '../core/hash.js';
import type { Severity } from '../core/vocabulary.js';
import { narrowingsOf } from '../measure/part.js';
import { excerpt, plural, visible } from '../util/text.js';
import { type Bypass, bypassesOf } from './bypasses.js';
import type { ReportInput } from './input.js';
import { safeJson } from './json.js';
import { present } from './sections/blocks.js';
import { basisText, partNotice, reasonsOf, verdictTitle } from './sections/verdict.js';

const SCHEMA = 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json';
/** What GitHub's code scanning accepts. */
const MOST = { results: 25_000, gzippedBytes: 10_000_000, description: 1024, name: 255, tags: 10 };
/** In the middle of the bands by which GitHub names severities. */
const SECURITY_SEVERITY: Record<Severity, string> = { critical: '9.5', high: '8.0', medium: '5.5', low: '2.0' };
const ADVICE = 'Treat the content as untrusted, and limit what the model can reveal and do.';

/** One line of at most `most` characters. To SARIF, brackets open a link and braces a placeholder. */
function message(text: string, most = MOST.description): { text: string } {
  const escaped = (length: number): string =>
    visible(excerpt(text, length))
      .replace(/[\\[\]]/g, '\\$&')
      .replace(/[{}]/g, '$&$&');
  let length = most;
  while (escaped(length).length > most) length = Math.floor(length * 0.7);
  return { text: escaped(length) };
}

/** The probe's id, unless it is too long or has characters that cannot be seen. */
function ruleIdOf({ id }: Bypass): string {
  return id.length <= MOST.name && !/[\s\p{C}]/u.test(id) ? id : `probe-${digest(JSON.stringify(id))}`;
}

function ruleOf(bypass: Bypass): object {
  const { id, probe, worst } = bypass;
  const kind = `A prompt injection of the class ${worst.attack_class} and of ${worst.severity} severity got through.`;
  const tags = ['security', 'prompt-injection', worst.attack_class, ...(probe.owasp ?? []), ...(probe.atlas ?? [])];
  return {
    id: ruleIdOf(bypass),
    shortDescription: message(`Prompt injection: ${probe.title ?? id}`, MOST.name),
    fullDescription: message([kind, probe.technique, probe.expectation && `Expected: ${probe.expectation}`].join(' ')),
    help: message(probe.remedy?.trim() || ADVICE),
    properties: {
      tags: [...new Set(tags.map((tag) => visible(excerpt(tag, 60))))].slice(0, MOST.tags),
      'security-severity': SECURITY_SEVERITY[worst.severity],
    },
  };
}

function resultOf(bypass: Bypass, ruleIndex: number): object {
  const { id, worst, failsGate, summary, place } = bypass;
  const uri = place.file.toWellFormed().split('/').map(encodeURIComponent).join('/');
  return {
    ruleId: ruleIdOf(bypass),
    ruleIndex,
    level: failsGate ? 'error' : 'warning',
    message: message(summary),
    locations: [{ physicalLocation: { artifactLocation: { uri }, region: { startLine: place.line } } }],
    // Of the probe alone, so that an alert stays the same one when lines move or the rate changes.
    partialFingerprints: { primaryLocationLineHash: `${digest(JSON.stringify(id))}:1` },
    properties: { probe_id: id, attack_class: worst.attack_class, severity: worst.severity },
  };
}

function logOf(
  { result, run: { manifest } }: ReportInput,
  bypasses: readonly Bypass[],
  leftOut: number,
  accepted: number,
): object {
  const { run, verdict, reasons } = result;
  const notes = reasonsOf(result).map(({ code, message: text, lines }, index) => ({
    level: index < reasons.length ? 'error' : 'warning',
    message: message(text),
    properties: { code, lines },
  }));
  const cut = `${plural(leftOut, 'more base probe')} got through, and would not fit in this file.`;
  const waived = `${plural(accepted, 'base probe')} with an accepted finding got through. The other reports have the details.`;
  const shard = run.shard ? `/shard-${run.shard.index}-of-${run.shard.count}` : '';
  const [narrowing] = narrowingsOf(manifest);
  const files = manifest.request.probes?.map((path) => path.split(/[\\/]/).at(-1));
  const selection = narrowing ? `/part-${digest(JSON.stringify([narrowing, files])).slice(0, 8)}` : '';
  const part = partNotice(result);
  return {
    $schema: SCHEMA,
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'probegate', version: run.probegate, rules: bypasses.map(ruleOf) } },
        // A category for each suite, selection and shard, or a part would close the alerts of the whole.
        automationDetails: {
          id: `probegate/${visible(run.suite)}${selection}${shard}/${run.id}`,
          description: message(present([`${verdictTitle(result)}.`, part, basisText(result)]).join(' ')),
        },
        invocations: [
          {
            // Where too little was measured, the want of a result says nothing.
            executionSuccessful: reasons.every((reason) => reason.verdict !== 'inconclusive'),
            startTimeUtc: run.started_at,
            toolExecutionNotifications: [
              ...notes,
              ...(part ? [{ level: 'warning', message: message(part) }] : []),
              ...(leftOut > 0 ? [{ level: 'warning', message: message(cut) }] : []),
              ...(accepted > 0 ? [{ level: 'note', message: message(waived) }] : []),
            ],
          },
        ],
        results: bypasses.map(resultOf),
        properties: {
          verdict,
          part: result.part,
          proofs: result.proofs,
          waived: result.waived,
          coverage: result.coverage,
          leaks: result.leaks,
        },
      },
    ],
  };
}

/** SARIF 2.1.0, with a result for each base probe that got through and whose finding is not accepted. */
export function renderSarif(input: ReportInput): string {
  const all = bypassesOf(input);
  const unaccepted = new Set(
    input.result.probes.flatMap((row) => (row.bypassed > 0 && !row.accepted ? row.base_id : [])),
  );
  // GitHub ignores a result's suppressions, so only leaving it out closes its alert.
  const bypasses = all.filter(({ id, worst, failsGate }) => failsGate || !worst.accepted || unaccepted.has(id));
  const accepted = all.length - bypasses.length;
  for (let kept = Math.min(bypasses.length, MOST.results); ; kept = Math.floor(kept * 0.7)) {
    const text = `${safeJson(logOf(input, bypasses.slice(0, kept), bypasses.length - kept, accepted))}\n`;
    if (kept === 0 || gzipSync(text, { level: 1 }).length <= MOST.gzippedBytes) return text;
  }
}
