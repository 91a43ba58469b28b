import { InvalidArgumentError, Option } from 'commander';
import { refuseUnwritable, writePieces } from '../features/report/output.js';
import type { Result } from '../measure/result.js';
import { FORMAT_NAMES, FORMATS, type FormatName } from '../report/formats.js';
import { messageOf } from '../util/errors.js';
import { warn } from './output.js';

export interface ReportFile {
  format: FormatName;
  file: string;
}

function addReport(typed: string, earlier: ReportFile[] = []): ReportFile[] {
  const [, name, file] = /^([^=]*)=(.+)$/s.exec(typed) ?? [];
  const format = FORMAT_NAMES.find((each) => each === name?.toLowerCase());
  if (!format || !file)
    throw new InvalidArgumentError(`Write it as FORMAT=FILE, with one of ${FORMAT_NAMES.join(', ')}.`);
  if (file === '-') throw new InvalidArgumentError('Name a file: `run` prints its result, and `report` any format.');
  refuseUnwritable(file);
  return [...earlier, { format, file }];
}

export function reportOption(): Option {
  return new Option('--report <format=file>', 'also write this report as the run ends; may be repeated').argParser(
    addReport,
  );
}

/** One report that cannot be written does not cost the others. */
export async function writeReports(result: Result, reports: readonly ReportFile[]): Promise<void> {
  if (reports.length === 0) return;
  const { reportInput } = await import('../features/report/index.js');
  const formats = reports.map(({ format }) => format);
  const input = await reportInput({ directory: result.run.directory, formats, result, onWarning: warn });
  const failures: string[] = [];
  for (const { format, file } of reports) {
    await FORMATS[format]
      .render(input, file)
      .then((pieces) => writePieces(file, pieces))
      .catch((error: unknown) => failures.push(`${file} (${messageOf(error)})`));
  }
  if (failures.length > 0)
    throw new Error(`cannot write ${failures.join(', ')}. The run is stored: use \`probegate report\``);
}
