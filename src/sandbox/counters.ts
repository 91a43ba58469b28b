// What the kernel has counted of a bubblewrap sandbox, by the id of its first process. All are 0 once that has ended.
import { readdirSync, readFileSync } from 'node:fs';

const FAILURES = ['OutNoRoutes', 'AttemptFails', 'NoPorts'];

function orElse<Value>(read: () => Value, fallback: Value): Value {
  try {
    return read();
  } catch {
    return fallback;
  }
}

const textOf = (file: string): string => orElse(() => readFileSync(file, 'utf8'), '');
const sum = (counts: readonly number[]): number => counts.reduce((total, count) => total + count, 0);

/** No route, a refused connection, or a question to the name server, of which there is none. */
export function failedConnections(pid: string | undefined): number {
  const lines = textOf(`/proc/${pid}/net/snmp`)
    .split('\n')
    .map((line) => line.split(' '));
  // A line of names is followed by one of values.
  return sum(
    lines.flatMap((names, row) =>
      names.flatMap((name, column) => (FAILURES.includes(name) ? Number(lines[row + 1]?.[column]) : [])),
    ),
  );
}

/** It includes what no look at the folders finds: an open file without a name, or one in a folder that is locked. */
export function bytesSentToDisk(pid: string | undefined): number {
  const inside = `/proc/${pid}/root/proc`;
  const processes = orElse(() => readdirSync(inside), []).filter((name) => /^\d+$/.test(name));
  const counts = processes.flatMap((name) => [
    ...textOf(`${inside}/${name}/io`).matchAll(/^(\w*)write_bytes: (\d+)/gm),
  ]);
  return sum(counts.map(([, cancelled, bytes]) => (cancelled ? -1 : 1) * Number(bytes)));
}
