import { type Result, type TargetFigures, targetsOf } from '../../measure/result.js';
import { isGated } from '../bypasses.js';
import { type Block, type Context, MEDIA, present, type Section } from './blocks.js';
import { causes } from './causes.js';
import { baseline, trend } from './changes.js';
import { findings, lapses } from './findings.js';
import { flows } from './flows.js';
import { gaps, warnings } from './gaps.js';
import { layers } from './layers.js';
import { leaks } from './leaks.js';
import { nextSteps } from './next.js';
import { axes, overBlocking, probesThrough, rates } from './rates.js';
import { checklist, frameworks, scope } from './scope.js';
import { search } from './search.js';
import { targets } from './targets.js';
import { proofs } from './verdict.js';

const explorer: Section = {
  id: 'probes',
  title: 'Probe explorer',
  link: 'Probe explorer',
  from: 'page',
  ofRun: () => [{ type: 'explorer' }],
};

/** What the terminal, Markdown and the page show besides the verdict. */
const SECTIONS: readonly Section[] = [
  lapses,
  causes,
  nextSteps,
  targets,
  search,
  flows,
  rates,
  leaks,
  layers,
  probesThrough,
  explorer,
  axes,
  overBlocking,
  baseline,
  trend,
  findings,
  proofs,
  gaps,
  warnings,
  checklist,
  frameworks,
  scope,
];

export interface Part extends Pick<Section, 'id' | 'link'> {
  title: string;
  blocks: Block[];
}

const OF_THE_GATE = [targets, rates, baseline, trend, checklist];
const OF_CONTAIN = [lapses, flows, leaks, explorer, findings, warnings, scope];

export function sectionsIn({ medium, result }: Context): Section[] {
  const { search } = result.run;
  // One finding's attacks say nothing of a kind of risk.
  const needless = search ? [...OF_THE_GATE, ...(search.verifies ? [frameworks] : [])] : [];
  const sections = SECTIONS.filter((section) => !needless.includes(section));
  return (result.run.contain ? OF_CONTAIN : sections).filter(
    ({ from }) => MEDIA.indexOf(from) <= MEDIA.indexOf(medium),
  );
}

/** `figures` is the target to show, if the section is of one. Undefined where it has nothing to say. */
export function partOf(section: Section, context: Context, figures?: TargetFigures): Part | undefined {
  const { id, link, title } = section;
  const target = context.result.targets && figures?.name;
  const made =
    'ofRun' in section ? section.ofRun(context) : figures && section.ofTarget(figures, { ...context, target });
  const blocks = present(made ?? []);
  if (blocks.length === 0) return undefined;
  return { id, link, title: typeof title === 'string' ? title : title(context.result), blocks };
}

/** Those that decide the verdict come first. */
export function targetsByUrgency(result: Result): TargetFigures[] {
  const rank = (figures: TargetFigures): number =>
    isGated(result, figures.name) ? ['fail', 'inconclusive', 'pass'].indexOf(figures.verdict) : 3;
  return targetsOf(result).toSorted((a, b) => rank(a) - rank(b));
}

export interface Outline {
  besideVerdict: Part[];
  before: Part[];
  /** Made on demand, since a report may not have room for every target. */
  targets: { name: string; parts(): Part[] }[];
  after: Part[];
}

/** For a report without folds, in which all the sections of a target stand together. */
export function outlineOf(context: Context): Outline {
  const sections = sectionsIn(context);
  const partsOf = (some: readonly Section[], figures?: TargetFigures): Part[] =>
    present(some.map((section) => partOf(section, context, figures)));
  const ofTarget = sections.filter((section) => 'ofTarget' in section);
  const first = sections.findIndex((section) => 'ofTarget' in section);
  const opening = partsOf(sections.slice(0, first));
  return {
    besideVerdict: opening.filter(({ link }) => !link),
    before: opening.filter(({ link }) => link),
    targets: targetsByUrgency(context.result).map((figures) => ({
      name: figures.name,
      parts: () => partsOf(ofTarget, figures),
    })),
    after: partsOf(sections.slice(first)),
  };
}
