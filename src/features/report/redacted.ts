import { filterOf } from '../../app/filter.js';
import { type Config, configFrom } from '../../config/load.js';
import { confidentialOf } from '../../redact/confidential.js';
import type { ReportInput } from '../../report/input.js';
import { redact } from '../../report/redact.js';

// From the root, a home folder, a drive or a share, or climbing well out of the project.
const LOCAL_PATH = /(?<![\w/.:\\-])(?:(?:file:\/\/)?\/[\w.@-]+\/|~\/|[a-z]:[\\/]|\\\\\w|(?:\.\.[\\/]){2})[^\s"'`),]*/gi;

export function redacted(input: ReportInput, config: Config | undefined): ReportInput {
  const known = confidentialOf(input.run);
  const { shared } = filterOf(config ?? configFrom({}), known);
  return redact(input, (text) => shared(text).replace(LOCAL_PATH, '[path masked]'));
}
