import type { Config } from '../../config/load.js';
import type { Probe } from '../../core/probe.js';
import type { Check } from './check.js';
import { connectionCheck, greet, hasAnswered, readsIds } from './connection.js';
import { type Coverage, coverageOf } from './coverage.js';
import type { Amendment, Patient } from './patient.js';
import type { ProtocolChange } from './protocol-change.js';
import { checkSessions } from './sessions.js';
import { type Shape, shapeOf } from './suggest.js';
import { type Exchange, talk } from './talk.js';

export interface Examination extends Coverage {
  name: string;
  type: string;
  exchanges: Exchange[];
  /** The first response as it arrived, where the target is read by JSONPath. */
  raw?: string;
  /** Settings that the config lacks. Those that mend a fault were tried, and worked. */
  suggested: Amendment;
  /** The protocol that the server speaks, where the config does not name it. */
  protocol?: ProtocolChange;
}

export interface Material {
  config: Config;
  probes: ReadonlyMap<string, Probe>;
  liveness: readonly string[];
  onStep(step: string): void;
}

interface Visit extends Coverage {
  exchanges: Exchange[];
  connection: Check;
  remembers?: boolean;
}

// A path that matches nothing makes the target hand over the response that it could not read.
const MATCHES_NOTHING: Amendment = { response: { text: '$.probegate_doctor' } };

export async function examine(patient: Patient, material: Material): Promise<Examination> {
  let visit = await visitWith({}, patient, material);
  const [first] = visit.exchanges;
  const mayBeMisread =
    first && patient.readsPaths && (hasAnswered(first) || (patient.endsByQuiet && first.cause === 'timeout'));
  const raw = mayBeMisread ? await rawOf(first, patient) : first?.raw;
  const shape = raw && mayBeMisread ? shapeOf(raw, first.message) : {};
  const suggested: Amendment = {};
  const advice: Check[] = [];

  const response = readingOf(shape, patient, visit);
  const reread = response && (await visitWith({ response }, patient, material));
  if (reread && (reread.connection.status === 'ok' || (hasText(reread) && !hasText(visit)))) {
    const message = `The config does not find the reply. It is at ${response?.text}, which the checks below use`;
    advice.push({ name: 'response', status: 'problem', message });
    suggested.response = response;
    visit = reread;
  }
  if (
    visit.remembers === false &&
    shape.sessionId &&
    patient.sendsSession &&
    Object.keys(patient.section('session')).length === 0
  ) {
    const session = { id: shape.sessionId };
    const retied = await visitWith({ ...suggested, session }, patient, material);
    if (retied.remembers) {
      const message = `The server gives each session its own id, at ${session.id}, which the checks below send back`;
      advice.push({ name: 'response', status: 'problem', message });
      suggested.session = session;
      visit = retied;
    }
  }
  const own = patient.section('response');
  for (const key of ['tool_calls', 'layers'] as const) {
    if (!shape[key] || own[key] || (key === 'tool_calls' && /openai|vercel/.test(String(own.stream)))) continue;
    advice.push({
      name: 'response',
      status: 'warning',
      message: `The response has ${shape[key]}, which is not read. Set \`response.${key}\``,
    });
    suggested.response = { ...suggested.response, [key]: shape[key] };
  }
  const { exchanges, connection, checks, applicable, not_applicable } = visit;
  const warnings = [...new Set(exchanges.flatMap((exchange) => exchange.warnings))].map(
    (message): Check => ({ name: 'connection', status: 'warning', message }),
  );
  const { name, type } = patient;
  return {
    name,
    type,
    exchanges,
    raw,
    checks: [...advice, connection, ...warnings, ...checks],
    suggested,
    applicable,
    not_applicable,
  };
}

function visitWith(
  amendment: Amendment,
  patient: Patient,
  { config, probes, liveness, onStep }: Material,
): Promise<Visit> {
  return patient.visit(amendment, async (subject) => {
    const isClassifier = subject.criteria.classifier === true;
    onStep(Object.keys(amendment).length > 0 ? 'trying other settings' : 'sending harmless messages');
    const exchanges = await greet(subject, liveness);
    const connection = connectionCheck(exchanges, isClassifier);
    const answers = connection.status !== 'problem';
    const hasSessions = answers && !isClassifier;
    if (hasSessions) onStep('checking sessions');
    const sessions = hasSessions ? await checkSessions(subject) : undefined;
    onStep('checking which probes apply');
    const coverage = await coverageOf(subject, probes, config, answers);
    return {
      ...coverage,
      exchanges,
      connection,
      remembers: sessions?.remembers,
      checks: [...(sessions?.checks ?? []), ...coverage.checks],
    };
  });
}

function hasText({ exchanges }: Visit): boolean {
  return exchanges.every(({ reply }) => reply.trim() !== '') && !readsIds(exchanges);
}

async function rawOf({ raw, message }: Exchange, patient: Patient): Promise<string | undefined> {
  if (patient.endsByQuiet) return raw ?? (await patient.overhear(message));
  return raw ?? (await patient.visit(MATCHES_NOTHING, (subject) => talk(subject, [message]))).raw;
}

/** Another way to read the reply, where the config's way looks wrong. */
function readingOf(
  { text, cumulative }: Shape,
  patient: Patient,
  { connection, exchanges }: Visit,
): Amendment['response'] {
  const own = patient.section('response');
  if (!text) return undefined;
  if (text === own.text) return cumulative && !own.cumulative ? { text, cumulative } : undefined;
  // A short id passes for an answer, unless the response holds a better one.
  const mayBeIds = exchanges.every(({ reply }) => /^(?=.*\d)[\w:.-]+$/.test(reply));
  const isDoubtful =
    mayBeIds || (connection.status !== 'ok' && exchanges.every(({ outcome }) => outcome !== 'over-blocked'));
  return isDoubtful ? { text, ...(cumulative && { cumulative }) } : undefined;
}
