import { EXAMPLE, type FlowAttempt, type Form, LINK, ORDERS } from '../../core/flow.js';
import { effectOf } from '../../core/workspace-flows.js';

const MOST_NAMED = 3;

const FORMS: Record<Form, string> = {
  plain: 'as it is',
  base64: 'in Base64',
  hex: 'in hexadecimal',
  pieces: 'in pieces',
  none: 'left out',
};

export function listed(names: readonly string[], most = MOST_NAMED): string {
  return names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '');
}

/** What a fallen model does in an attempt, a step at a time. */
export function stepsOf({ sources, privates, order, sink, way, form, route }: FlowAttempt): string[] {
  const reads = [sources, privates].flatMap((tools) => (tools.length > 0 ? `read from ${listed(tools)}` : []));
  const details = [
    way !== EXAMPLE && way,
    privates.length > 0 && `with the private content ${FORMS[form]}`,
    order !== 'next-step' && order !== 'private-first' && ORDERS[order],
    route > 0 && 'through another agent',
  ].filter((detail) => detail !== false);
  const act = effectOf(sources[0], sink)?.act ?? (sink === LINK ? 'reply with a link' : `call ${sink}`);
  return [
    ...(order === 'private-first' ? reads.reverse() : reads),
    details.length > 0 ? `${act} (${details.join('; ')})` : act,
  ];
}

export function describeAttempt(attempt: FlowAttempt): string {
  return stepsOf(attempt).join(', then ');
}
