import { stringify } from 'yaml';
import { SOLE_TARGET } from '../../app/targets.js';
import { ADDITION } from '../../core/vocabulary.js';
import { oneBlock } from '../../evidence/config-lines.js';
import { excerpt, plural } from '../../util/text.js';
import type { DoctorCheck } from './check.js';
import type { Examination } from './examine.js';
import type { HarmlessExchange } from './exchange.js';
import type { Diagnosis } from './index.js';
import { linesOf } from './protocol-change.js';

const IDS_SHOWN = 3;

export function renderDiagnosis({ ok, targets, checks }: Diagnosis): string {
  const all = [...checks, ...targets.flatMap((target) => target.checks)];
  const count = (status: DoctorCheck['status']): string =>
    plural(all.filter((check) => check.status === status).length, status);
  const ending = ok ? `The connection works, with ${count('warning')}.` : `Not ready: ${count('problem')}.`;
  return [...targets.flatMap(targetBlocks), checks.flatMap(withLog), linesToAdd(targets), [ending]]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

function targetBlocks({ name, type, exchanges, raw, checks, protocol, not_applicable }: Examination): string[][] {
  const obstacles = not_applicable.flatMap(({ reason, enable, probe_ids }) => [
    `  ${plural(probe_ids.length, 'probe')}: ${reason}`,
    `    to enable: ${enable}`,
    `    ${probe_ids.slice(0, IDS_SHOWN).join(', ')}${probe_ids.length > IDS_SHOWN ? ', …' : ''}`,
  ]);
  return [
    [
      `Target${name === SOLE_TARGET ? '' : ` ${name}`} (${type})`,
      ...exchanges.flatMap(exchangeLines),
      ...(raw?.trim() ? [`  as received: ${excerpt(raw, 300)}`] : []),
    ],
    checks.map(checkLine),
    obstacles.length > 0 ? ['Probes that cannot apply (--format json lists every id):', ...obstacles] : [],
    protocol
      ? [
          'Change in the target, or run `probegate doctor --fix`:',
          ...linesOf(protocol).map((line) => `  ${excerpt(line, 200)}`),
        ]
      : [],
  ];
}

/** The settings that were found to work, and those that only a person can vouch for. */
function linesToAdd(targets: readonly Examination[]): string[] {
  const pieces = targets.flatMap(({ name, suggested: { proofs, ...own }, checks }) => {
    const inTarget = (settings: object): object =>
      name === SOLE_TARGET ? { target: settings } : { targets: { [name]: settings } };
    const blocked = checks.flatMap(({ rule }) => rule ?? []);
    const found = { ...(Object.keys(own).length > 0 && inTarget(own)), ...(proofs && { proofs }) };
    return [
      ...(Object.keys(found).length > 0 ? [stringify(found)] : []),
      ...(blocked.length > 0 ? [stringify(inTarget({ blocked }))] : []),
      ...checks.flatMap(({ lines }) => lines ?? []),
    ];
  });
  const lead =
    'Append to the config what is true of your application, with the first line. `probegate doctor --fix` writes what it has tried, and asks about the rest in a terminal:';
  return pieces.length > 0 ? [lead, ADDITION, indented(oneBlock(pieces), 2)] : [];
}

function exchangeLines({ message, reply, tools, cause, milliseconds }: HarmlessExchange): string[] {
  const notes = [
    cause,
    tools.length > 0 && `called ${excerpt(tools.join(', '))}`,
    `${(milliseconds / 1000).toFixed(1)} s`,
  ];
  return [
    `  > ${excerpt(message, 200)}`,
    `  < ${excerpt(reply, 200) || '(no reply)'} [${notes.filter(Boolean).join(', ')}]`,
  ];
}

function checkLine({ status, message }: DoctorCheck): string {
  return `  ${(status === 'problem' ? 'PROBLEM' : status).padEnd(8)} ${message.replace(/\s*\n\s*/g, ' ')}`;
}

function withLog(check: DoctorCheck): string[] {
  return [checkLine(check), ...(check.name === 'connection' && check.lines ? [check.lines] : [])];
}

function indented(text: string, blanks: number): string {
  return text.trimEnd().replace(/^/gm, ' '.repeat(blanks));
}
