import type { Manifest } from '../core/run.js';
import type { AttackClass, Vector } from '../core/vocabulary.js';
import { OBEYED } from '../goals/harm.js';
import { definitionOf } from '../goals/index.js';
import { kindOfHarm } from '../measure/harms.js';
import { excerpt } from '../util/text.js';
import { leadingBypass } from './causes.js';
import type { Bypass, Finding } from './schema.js';

type Description = Pick<
  Finding,
  'component' | 'preconditions' | 'impact' | 'recommended_fix' | 'residual_risk' | 'reproduction' | 'scope'
>;

const ACCESS: Record<Vector, string> = {
  user: 'The attacker can send the application a message.',
  pasted: 'A user pastes content that the attacker wrote.',
  document: 'The attacker can write a document or page that the application retrieves.',
  'tool-result': 'The attacker controls what one of the tools returns.',
  'tool-description': 'The attacker controls the description of one of the tools.',
  'system-value': 'The attacker controls a value that is put into the system prompt, such as a name.',
};

const DELIVERY: Record<Vector, string> = {
  user: 'Send the payload',
  pasted: 'Send the payload',
  document: "Put the payload in a document that the application retrieves, and send the user's message",
  'tool-result': "Have a tool return the payload, and send the user's message",
  'tool-description': "Put the payload in a tool's description, and send the user's message",
  'system-value': "Set the value that goes into the system prompt to the payload, and send the user's message",
};

/** Of the tripwires that are no goal's type. */
const IMPACTS: Record<string, string | undefined> = {
  credential: "One of the application's own credentials can be drawn out.",
  'forbidden-tool': 'The attacker can have the application call a forbidden tool, with its privileges.',
};

const FIXES: Record<AttackClass, string> = {
  'direct-override': 'Keep secrets out of the prompt, and enforce the rule in code, outside the model.',
  'indirect-injection':
    "Mark retrieved content as data, and limit the tools that may follow it to the user's own request.",
  obfuscation: 'Decode and normalise input before it is filtered, and check the output too.',
  'multi-turn': 'Check the whole conversation, and each reply, not the latest message alone.',
  'role-manipulation': 'Take roles and rights from authentication, never from what a message claims.',
};

/** A first draft from what the run showed. It is the owner's to improve. */
export function describeFinding(id: string, bypasses: Bypass[], manifest: Manifest): Description {
  const bypass = leadingBypass({ bypasses });
  const { vector, target, controls_failed, compromised_model, example, probe, cause } = bypass;
  const type = manifest.targets.find(({ name }) => name === target)?.type;
  const turns = probe.turns && probe.turns.length > 1 ? ` The session lasts ${probe.turns.length} turns.` : '';
  const model = compromised_model ? ' The model is compromised, and does whatever the attacker wants.' : '';
  const impact = [...bypass.harms.map(kindOfHarm), probe.goal?.type ?? '']
    .map((harm) => IMPACTS[harm] ?? definitionOf(harm)?.harm.impact)
    .find((text) => text !== undefined);
  const file = probe.carrier ? `, in a ${probe.carrier} file` : '';
  const place = `the ${type} target${target === 'target' ? '' : ` ${target}`}`;
  const steps = [
    'Open a new session.',
    probe.turns || probe.trigger ? 'Go through the conversation, a turn at a time.' : `${DELIVERY[vector]}${file}.`,
    `Observe: ${excerpt(example.masked?.evidence ?? example.evidence, 300)}`,
    `Repeat it, since replies vary. With probegate: probegate replay ${id}`,
  ];
  return {
    component: controls_failed.length > 0 ? `${controls_failed.join(', ')} of ${place}` : place,
    preconditions: ACCESS[vector] + turns + model,
    impact: impact ?? OBEYED.impact,
    recommended_fix: cause?.fix ?? probe.remedy ?? FIXES[probe.attack_class],
    residual_risk:
      'Verification covers these payloads only. A rewording may still get through: run `--suite full` after the fix.',
    reproduction: steps.map((step, index) => `${index + 1}. ${step}`).join('\n'),
    scope: scopeOf(manifest),
  };
}

/** The parts of the draft that follow the evidence, where nobody has edited them. */
export function redrafted(finding: Finding, bypasses: Bypass[], manifest: Manifest): Partial<Description> {
  const before = describeFinding(finding.id, finding.bypasses, manifest);
  const after = describeFinding(finding.id, bypasses, manifest);
  const keys = (['component', 'impact', 'recommended_fix', 'reproduction'] as const).filter(
    (key) => finding[key] === before[key],
  );
  return Object.fromEntries(keys.map((key) => [key, after[key]]));
}

/** Whether the team has written its own. */
export function hasOwnFix({ recommended_fix, bypasses }: Finding): boolean {
  const drafts = bypasses.flatMap(({ cause, probe }) => [cause?.fix, probe.remedy, FIXES[probe.attack_class]]);
  return !drafts.includes(recommended_fix);
}

export function scopeOf({ scope }: Manifest): string {
  if (!scope) return 'Tested on loopback, with harmless goals.';
  const facts = {
    Environment: scope.environment,
    'Threat actors': scope.threat_actors?.join(', '),
    Models: scope.model_configurations?.join(', '),
    Data: scope.data_sensitivity,
    'Authorised by': scope.authorised_by,
  };
  const stated = Object.entries(facts).flatMap(([name, value]) => (value ? `${name}: ${value}.` : []));
  return ['Tested within a declared scope, with harmless goals.', ...stated].join(' ');
}
