import { withFinalVerdicts } from '../../evidence/final-verdicts.js';
import { measure } from '../../measure/measure.js';
import type { Result } from '../../measure/result.js';
import { FORMATS, type FormatName } from '../../report/formats.js';
import type { ReportInput } from '../../report/input.js';
import { runWithheld } from '../../report/withhold.js';
import { openRun } from '../../store/reader.js';

export interface ReportRequest {
  directory: string;
  formats: readonly FormatName[];
  /** Where it has just been measured. */
  result?: Result;
  /** The project's config, where it is no longer where the run found it. */
  config?: string;
  redact?: boolean;
  onWarning(message: string): void;
}

/** All that the given formats show of a stored run. It sends nothing, and needs nothing but the run's folder. */
export async function reportInput(request: ReportRequest): Promise<ReportInput> {
  const { directory, formats, redact, onWarning } = request;
  const stored = openRun(directory);
  const run = withFinalVerdicts(redact ? runWithheld(stored) : stored);
  let result = redact ? undefined : request.result;
  const bare: ReportInput = {
    // A list of the trials needs no result, and so saves a pass over them.
    get result() {
      result ??= measure(run);
      return result;
    },
    run,
    findings: [],
    checklist: [],
    trend: [],
    redacted: false,
  };
  const showsReview = formats.some((format) => FORMATS[format].showsReview);
  const quotes = formats.some((format) => FORMATS[format].quotes);
  if (!showsReview && !quotes && !redact) return bare;

  const config = await (await import('./project.js')).projectOfRun(run, request.config, onWarning);
  const input = showsReview
    ? { ...bare, ...(await (await import('./review.js')).reviewOf(bare, config, onWarning)) }
    : bare;
  if (!redact) return quotes ? { ...input, ...(await import('./quotes.js')).quotesOf(input, config) } : input;
  return { ...(await import('./redacted.js')).redacted(input, config), ledgerFault: input.ledgerFault };
}
