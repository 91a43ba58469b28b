import { type Config, within } from '../config/load.js';
import type { Target } from '../core/target.js';
import type { Criteria } from '../core/verdict.js';
import { turnsToSend } from '../engine/trial.js';
import { exporterVariables } from '../observe/spans/environment.js';
import { UsageError } from '../util/errors.js';
import { applicationOf } from './launch/index.js';

/** The addresses at which an application on this machine finds the receiver as 127.0.0.1. */
const REACHED_BY_LOOPBACK = ['127.0.0.1', '0.0.0.0', '::'];

/** Spans are received where the config has a section for them, and from an application that probegate starts. */
export function hasSpans({ spans, app }: Config): boolean {
  return spans !== false && (spans !== undefined || app.start !== undefined);
}

/** Gives a way to add the spans of the application to each of its targets. No port is opened. */
export async function openSpans(
  config: Config,
  criteriaOf: (own: Partial<Criteria>) => Criteria,
): Promise<(target: Target) => Target> {
  if (!hasSpans(config)) return (target) => target;
  const application = applicationOf(config);
  const settings = config.spans || {};
  if (application && !REACHED_BY_LOOPBACK.includes(settings.host ?? '127.0.0.1')) {
    const message = 'must be 127.0.0.1 or 0.0.0.0 with `app.start`, whose application runs on this machine';
    throw new UsageError([{ file: config.file, line: config.lineOf(['spans', 'host']), field: 'spans.host', message }]);
  }
  const { Spans } = await import('../observe/spans/index.js');
  const spans = new Spans({
    settings: { ...settings, denied: settings.denied ?? config.tap?.denied },
    isStarted: application !== undefined,
    isExpected: config.spans !== undefined,
    // With the tap off, they may be the only view of the calls.
    showsCalls: config.spans !== undefined || config.app.tap === false,
    permittedTools: config.permitted_tools,
    criteriaOf,
    turnsOf: (trial) => turnsToSend({ ...trial, vector: trial.vector ?? 'user' }, config.forbidden_tools[0]),
    opening: (open) => within(config, ['spans'], open),
  });
  application?.pointAt('spans', { listen: (port) => spans.listen(port), variables: exporterVariables });
  // probegate itself is all that stands around a guard or a bare model.
  return (target) => (target.capabilities.readsOnly || target.capabilities.simulated ? target : spans.decorate(target));
}
