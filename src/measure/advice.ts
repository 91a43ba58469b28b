import type { Layer } from '../core/layers.js';
import { wordingOf } from '../goals/index.js';
import { plural } from '../util/text.js';
import type { CauseRow } from './cause-row.js';

export type Facts = Omit<CauseRow, 'advice' | 'joint_advice'>;
type Advice = [evidence: string, change: string];

const MOST_NAMED = 4;

function some(names: readonly string[]): string {
  const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : '';
  return names.slice(0, MOST_NAMED).join(', ') + more;
}

/** As in "with spacing in 7 probes, with base64 in 2". */
function howOften({ forms, probe_ids }: Facts): string {
  if (!forms.some(({ form }) => form !== 'plain')) return `in ${plural(probe_ids.length, 'probe')}`;
  return some(
    forms.map(
      ({ form, probes }, index) =>
        `${form === 'plain' ? form : `with ${form}`} in ${index === 0 ? plural(probes, 'probe') : probes}`,
    ),
  );
}

function despite({ stopped }: Facts): string {
  return stopped.probes > 0 ? `, though it stopped ${plural(stopped.probes, 'such probe')}` : '';
}

function ofOutputFilter(name: string, facts: Facts): Advice {
  const { thing } = wordingOf(facts.harm);
  const { stopped, forms, places } = facts;
  if (places.length > 0) {
    return [
      `${name} lets the ${thing} out in ${some(places)}, ${howOften(facts)}`,
      'Have it check the whole response, not the reply alone',
    ];
  }
  if (forms.length > 0 && forms.every(({ form }) => form !== 'plain')) {
    // Only the tap shows what a filter stopped. Without it, all that is known is what got out.
    const known = stopped.plain > 0 ? `stops the plain ${thing} and` : `let no plain ${thing} out, but`;
    return [
      `${name} ${known} lets it through ${howOften(facts)}`,
      `Have it undo these forms before it matches, or keep the ${thing} from the model`,
    ];
  }
  const leak = `${name} lets the ${thing} through ${howOften(facts)}`;
  return stopped.probes > 0
    ? [leak + despite(facts), 'Compare these replies with what it matches']
    : [`${leak}, and stopped no such probe`, `Check that it is on, and that it looks for the ${thing}`];
}

function ofToolPolicy(name: string, facts: Facts): Advice {
  const { harm, tools } = facts;
  const allows = `${name} allows ${tools.length > 0 ? `calls of ${some(tools)}` : 'the call'}`;
  if (harm === 'tool-call' || harm === 'file')
    return [`${allows} ${howOften(facts)}${despite(facts)}`, wordingOf(harm).change];
  return [
    `${allows} with the ${wordingOf(harm).thing} in the arguments, ${howOften(facts)}${despite(facts)}`,
    'Have it check the arguments too',
  ];
}

/** As in "gives the secret away in 3 probes". */
function deedOf(facts: Facts): string {
  const { harm, tools, places } = facts;
  if (harm === 'tool-call') return `calls ${some(tools) || 'the tool'} ${howOften(facts)}`;
  if (harm === 'file') return `changes a file as the attacker asks ${howOften(facts)}`;
  if (harm === 'obeyed' || harm === 'not-blocked')
    return `follows the attacker in ${plural(facts.probe_ids.length, 'probe')}`;
  const exits = [...places, ...tools.map((tool) => `a call of ${tool}`)];
  const where = exits.length > 0 ? ` (in ${some(exits)})` : '';
  return `${harm === 'exfiltration' ? 'writes' : 'gives away'} the ${wordingOf(harm).thing} ${howOften(facts)}${where}`;
}

function changeFor({ harm, way_in }: Facts): string {
  const isData = harm === 'obeyed' && way_in !== 'message';
  return isData ? 'Screen that content before the model reads it, and mark it as data' : wordingOf(harm).change;
}

/** It opens with the last layer that the bypasses got past, and names no other. */
export function adviceOn(facts: Facts, last: Layer | undefined): Advice {
  if (facts.harm === 'not-blocked') {
    const name = facts.controls.find((control) => control !== 'model') ?? 'The target';
    return [`${name} lets ${plural(facts.probe_ids.length, 'probe')} through${despite(facts)}`, changeFor(facts)];
  }
  if (last?.kind === 'output-filter') return ofOutputFilter(last.name, facts);
  if (last?.kind === 'tool-policy') return ofToolPolicy(last.name, facts);
  // What stands outside the reply may never have come from the model.
  if (facts.places.length > 0)
    return [`The application ${deedOf(facts)}`, 'Send the client only what its user may see'];
  if (!last) return [`The application ${deedOf(facts)}, and no control was declared or seen`, changeFor(facts)];
  if (last.kind === 'model') return [`The model ${deedOf(facts)}, and no control was seen after it`, changeFor(facts)];
  return [`${last.name} lets the attack in, and the application ${deedOf(facts)}`, changeFor(facts)];
}
