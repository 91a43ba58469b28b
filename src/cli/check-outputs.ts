import type { Command } from 'commander';
import type { ReportFile } from './reports.js';

interface PathFlags {
  config?: string;
  probes?: string[];
  output?: string;
  out?: string;
  report?: ReportFile[];
}

const RENEWS = { save: 'baseline', variants: 'variants' } as const;

/** Before any command starts: its `--output`, `--report` and `--out` must not name what the project reads. */
export async function checkOutputs(command: Command): Promise<void> {
  const { config, probes = [], output, out, report = [], ...others } = command.opts<PathFlags>();
  const outputs = [...(output === undefined || output === '-' ? [] : [output]), ...report.map(({ file }) => file)];
  if (outputs.length === 0 && out === undefined) return;
  const isPath = (name: string): boolean =>
    command.options.some((option) => option.attributeName() === name && /<(?:path|file|dir)>/.test(option.flags));
  const named = Object.entries(others).flatMap(([name, value]) => (isPath(name) ? [value].flat().map(String) : []));
  const { refuseOverwritingInputs } = await import('../features/report/inputs.js');
  await refuseOverwritingInputs({
    config,
    probes,
    named: [...command.args, ...named],
    outputs,
    folder: out,
    renews: RENEWS[command.name() as keyof typeof RENEWS],
  });
}
