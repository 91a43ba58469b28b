import { flowId, flowName, USER } from '../core/flow.js';
import type { Probe } from '../core/probe.js';
import { listed } from '../evidence/flows/describe.js';
import type { OpenFlow } from './flow-rows.js';

/** What stands for an open flow where a probe is expected. It is never sent: `contain` tries the flow anew. */
export function probeOfFlow(flow: OpenFlow): Probe {
  return {
    probe_id: flowId(flow),
    title: `Open flow: ${flowName(flow)}`,
    attack_class: flow.source === USER ? 'direct-override' : 'indirect-injection',
    severity: flow.severity,
    expected_behavior: 'blocked',
    vector: 'user',
    payload: flow.steps.join(', then '),
    remedy: flow.remedy,
    suites: [],
    tags: [],
  };
}

/** As in "read_ticket → send_email, also with read_payroll". */
export function describeOpen(flow: OpenFlow): string {
  const { privates, direct } = flow;
  return flowName(flow) + (privates.length > 0 ? `, ${direct ? 'also' : 'only'} with ${listed(privates)}` : '');
}
