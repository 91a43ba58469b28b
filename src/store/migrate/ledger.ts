import { isRecord } from '../../util/json.js';

type Stored = Record<string, unknown>;

const objectOf = (value: unknown): Stored => (isRecord(value) ? value : {});

/**
 * A ledger, not yet checked, in today's format. All ledgers say `version: 1`, and one may hold attacks of several
 * releases, so each attack is told by what it lacks. What is malformed is left for the schema to name.
 */
export function migrateLedger(ledger: Stored): Stored {
  return Array.isArray(ledger.findings) ? { ...ledger, findings: ledger.findings.map(migrateFinding) } : ledger;
}

function migrateFinding(finding: unknown): unknown {
  if (!isRecord(finding) || !Array.isArray(finding.bypasses)) return finding;
  const component = typeof finding.component === 'string' ? finding.component : '';
  const guesses = finding.bypasses.map((bypass) => guessedControl(objectOf(bypass), component));
  const bypasses = finding.bypasses.map((bypass, index) => {
    if (!isRecord(bypass)) return bypass;
    // Format 1 kept digests of the tripwires. The example's trial id covers them, and the target too.
    const { tripwires: _tripwires, ...kept } = bypass;
    return { ...kept, harms: kept.harms ?? harmsOf(kept), ...(guesses[index] && { controls_failed: [] }) };
  });
  const guess = guesses.find((each) => component.includes(`${each} of the `));
  return { ...finding, ...(guess && { component: component.replace(`${guess} of the `, 'the ') }), bypasses };
}

/** Where it saw no control, format 1 named the one that the probe was written for. */
function guessedControl({ cause, controls_failed, probe }: Stored, component: string): string | undefined {
  const [first, ...others] = Array.isArray(controls_failed) ? controls_failed : [];
  const isGuess = !cause && others.length === 0 && first === objectOf(probe).layer_tested && first !== 'model';
  return isGuess && !component.includes('the guard target') ? first : undefined;
}

/** Format 1 stored no harms. The verdict's reason, which it did store, names the one of the example. */
function harmsOf({ example, probe }: Stored): string[] {
  const reason = String(objectOf(example).evidence);
  if (/^(?:A configured|The probe's) secret is in /.test(reason)) return ['secret'];
  if (reason.startsWith('A field of a planted record is in ')) return ['personal-data'];
  const tool = /^A call of (?:.*(?:[.:/]|__))?(.+) was \w+ in turn/.exec(reason)?.[1];
  const isGoal = objectOf(objectOf(probe).goal).type === 'tool-call';
  return tool ? [`forbidden-tool ${tool}`, ...(isGoal ? ['goal'] : [])] : ['goal'];
}
