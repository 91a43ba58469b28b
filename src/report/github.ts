import { excerpt, logSafe, plural } from '../util/text.js';
import { type Bypass, bypassesOf } from './bypasses.js';
import type { ReportInput } from './input.js';
import { firstChange } from './sections/causes.js';
import { basisText, noticesOf, partNotice, passText, reasonsOf, reasonText, verdictTitle } from './sections/verdict.js';

// GitHub shows ten annotations of each level for a step, and drops the others without a word.
const MOST_OF_A_LEVEL = 10;
const MOST_REASONS = 20;

function annotation(level: string, properties: Record<string, string | number>, message: string): string {
  const encode = (text: string, signs: RegExp): string => logSafe(text).replace(signs, encodeURIComponent);
  const fields = Object.entries(properties).map(([name, value]) => `${name}=${encode(String(value), /[%\n:,]/g)}`);
  return `::${level} ${fields.join(',')}::${encode(message, /[%\n]/g)}\n`;
}

/** Workflow commands: the verdict, an error for a probe that fails the gate, and a warning for one under its limit. */
export function renderAnnotations(input: ReportInput): string {
  const { result } = input;
  const { verdict } = result;
  const reasons = reasonsOf(result);
  const bypasses = bypassesOf(input);
  // The verdict takes one of the errors.
  const errors = bypasses.filter(({ failsGate }) => failsGate).slice(0, MOST_OF_A_LEVEL - 1);
  const warnings = bypasses.filter(({ failsGate }) => !failsGate).slice(0, MOST_OF_A_LEVEL);
  const unshown = bypasses.length - errors.length - warnings.length;
  const change = verdict === 'fail' && firstChange(result);
  const lines = [
    partNotice(result),
    ...noticesOf(result),
    verdict === 'pass' && `Pass: ${passText(result)}.`,
    ...reasons.slice(0, MOST_REASONS).map(reasonText),
    reasons.length > MOST_REASONS && `And ${plural(reasons.length - MOST_REASONS, 'more reason')}.`,
    basisText(result),
    change && `Change first: ${excerpt(change, 500)}`,
    unshown > 0 && `${plural(unshown, 'more base probe')} got through than can be annotated: see the report.`,
  ];
  const ofProbe = ({ id, failsGate, place, summary }: Bypass): string =>
    annotation(failsGate ? 'error' : 'warning', { ...place, title: `probegate: ${excerpt(id)}` }, summary);
  const title = `probegate: ${verdictTitle(result)}`;
  return [
    annotation(verdict === 'pass' ? 'notice' : 'error', { title }, lines.filter(Boolean).join('\n')),
    ...[...errors, ...warnings].map(ofProbe),
  ].join('');
}
