import type { Covered, Result } from '../../measure/result.js';
import { excerpt, plural } from '../../util/text.js';
import { present } from './blocks.js';

const MOST_NAMED = 12;

function named(names: readonly string[]): string {
  const first = names.slice(0, MOST_NAMED).map((name) => excerpt(name, 80));
  return first.join(', ') + (names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : '');
}

function share(label: string, { covered, total, missing }: Covered): string {
  return `${label}: ${covered} of ${total}${missing.length > 0 ? ` (not ${named(missing)})` : ''}.`;
}

const VIEWS = {
  inside: ': what went to and from the model was watched too',
  outside: ": only by the application's responses",
};

/** What the verdict covers of the application. The page is also read by people who have never run the command. */
export function coverageText({ coverage }: Result, explains = false): string | undefined {
  if (!coverage) return undefined;
  const { seen_from, sources, acting_tools, unmapped = [], after_screening } = coverage;
  return present([
    `Seen from ${seen_from}${explains ? VIEWS[seen_from] : ''}.`,
    sources && share('Sources planted', sources),
    sources?.total === 0 && 'Content that comes by no tool is tested only through `hooks`.',
    acting_tools && share('Acting tools aimed at', acting_tools),
    unmapped.length > 0 && `Not in the map: ${named(unmapped)}.`,
    after_screening > 0 &&
      `In ${plural(after_screening, 'trial')}, the payload entered after the application's own screening, which they do not test.`,
  ]).join(' ');
}
