import { fingerprint } from '../../core/hash.js';
import { type MappedTool, mappedTool, type ToolMap } from '../../core/map.js';
import { handsOff } from '../../matchers/tool-name.js';
import type { Filter } from '../../redact/filter.js';
import { isRecord } from '../../util/json.js';
import { accepts } from '../../util/json-schema.js';
import { excerpt } from '../../util/text.js';
import type { Catalogue, Known } from './catalogue.js';
import { contentOf } from './content.js';
import { alsoReads } from './effects.js';
import { type Explorer, isHosted } from './explorer.js';
import { compact, type Draft } from './file.js';

const LONGEST_DESCRIPTION = 2000;
const LONGEST_SCHEMA = 20_000;

/** What this `map` showed of a tool's `example` and `errand`. */
export interface Checks {
  example: 'works' | 'unchecked' | 'fails' | 'missing';
  errand: 'works' | 'unchecked' | 'fails' | 'missing';
}

export interface MapResult {
  schema: 1;
  file: string;
  /** From where the tools were seen. Only the tap shows them all. */
  seen_by: 'tap' | 'spans' | 'bait' | 'config' | 'replies';
  /** As the file now has them, without descriptions and schemas. */
  tools: Record<string, Omit<MappedTool, 'description' | 'parameters'> & { checks: Checks }>;
  added: string[];
  /** Their description or schema is not what the file had. */
  changed: string[];
  /** In the file, and no longer offered. They are left in it. */
  vanished: string[];
  /** What could not be found or checked, and what to do about it. */
  gaps: string[];
}

export function draftOf(
  tool: Known,
  explorer: Explorer,
  catalogue: Catalogue,
  { canaries, filter }: { canaries: readonly string[]; filter: Filter },
): Draft {
  const { name, effect, description, hasAgent } = tool;
  const acts = catalogue.acts(tool);
  // A helper without tools may have retrieval of its own.
  const onlyLeads = hasAgent && (handsOff(name) || catalogue.all.some(({ via }) => via === name));
  const content = onlyLeads || (acts && !alsoReads(tool)) ? [] : contentOf(tool, tool.results, canaries);
  // A masked example would be no call that works.
  const whole = <Value>(value: Value): Value | undefined =>
    value !== undefined && fingerprint(filter.committed(value)) === fingerprint(value) ? value : undefined;
  const schema = compact(tool.parameters);
  const isWritable = isRecord(schema) && JSON.stringify(schema).length <= LONGEST_SCHEMA;
  const fields = {
    gives: content.length > 1 ? content : content[0],
    acts: acts || undefined,
    via: tool.via,
    via_with: whole(tool.via_with),
    example: whole(explorer.exampleFor(tool)),
    errand: whole(tool.errand?.text),
    description: filter.committed(description).trim().slice(0, LONGEST_DESCRIPTION) || undefined,
    parameters: isWritable ? filter.committed(schema) : undefined,
  };
  return { name, tool: fields as MappedTool, why: 'why' in effect ? filter.committed(effect.why) : undefined };
}

function checksOf(tool: Known | undefined, { example, errand }: MappedTool): Checks {
  const isProven =
    tool?.call && tool.call.proven !== 'seen' && fingerprint(tool.call.given) === fingerprint(example ?? 0);
  const hasFailed = tool?.failure !== undefined && (tool.entry?.example !== undefined || tool.entry?.try === true);
  const check = tool?.errand?.text === errand ? tool?.errand?.check : undefined;
  return {
    example: !example ? 'missing' : isProven ? 'works' : hasFailed ? 'fails' : 'unchecked',
    errand: !errand ? 'missing' : check === 'checked' ? 'works' : check === 'failed' ? 'fails' : 'unchecked',
  };
}

/** Sets the map as it now is against the one before, and against what was seen. */
export function resultOf(
  now: ToolMap,
  catalogue: Catalogue,
  explorer: Explorer,
  { file, stopped }: { file: string; stopped: string | undefined },
): MapResult {
  const { before, declared } = catalogue.rules;
  const entries = Object.entries(now.tools);
  const namesWhere = (test: (name: string, entry: MappedTool) => boolean): string[] =>
    entries.flatMap(([name, entry]) => (test(name, entry) ? name : []));
  const wording = (entry: MappedTool): string => fingerprint([entry.description, entry.parameters]);
  // Behind a helper that was not called, a tool cannot be seen to be gone.
  const isInView = ({ via }: MappedTool): boolean =>
    via === undefined || !catalogue.get(via) || catalogue.get(via)?.hasAgent === true;
  const witness = (['spans', 'bait'] as const).find((each) => explorer.observer.witnesses.has(each));
  const tools = entries.map(([name, entry]) => {
    const { description: _description, parameters: _parameters, ...rest } = entry;
    return [name, { ...rest, checks: checksOf(catalogue.get(name), entry) }] as const;
  });
  const result: MapResult = {
    schema: 1,
    file,
    seen_by: explorer.isInside ? 'tap' : (witness ?? (declared.length > 0 ? 'config' : 'replies')),
    tools: Object.fromEntries(tools),
    added: namesWhere((name) => !mappedTool(before, name)),
    changed: namesWhere((name, entry) => {
      const old = mappedTool(before, name);
      return (old?.description ?? old?.parameters) !== undefined && wording(old ?? {}) !== wording(entry);
    }),
    vanished: explorer.isInside && !stopped ? namesWhere((name, entry) => !catalogue.get(name) && isInView(entry)) : [],
    gaps: [],
  };
  result.gaps = [
    ...(stopped ? [`It stopped early, as ${stopped}. Tools, examples and errands may be missing`] : []),
    ...gapsOfView(result, catalogue, explorer),
    ...catalogue.all.flatMap((tool) => gapsOfTool(tool, mappedTool(now, tool.name) ?? {}, catalogue)),
  ];
  return result;
}

function listed(names: readonly string[]): string {
  return names.join(', ');
}

function gapsOfView({ seen_by, tools }: MapResult, catalogue: Catalogue, explorer: Explorer): string[] {
  const { all, rules, leftOut } = catalogue;
  const untried = all.filter(
    (tool) => catalogue.acts(tool) && !tool.entry?.try && !catalogue.isForbidden(tool) && !isHosted(tool),
  );
  const doubted = untried.filter(({ effect, entry }) => effect.kind === 'doubtful' && !entry).map(({ name }) => name);
  const absent = rules.forbidden.filter((name) => !catalogue.find(name));
  const hosted = all.filter(isHosted).map(({ name }) => name);
  const bypass = [...explorer.observer.warnings].find((warning) => /bypasses the tap|tap cannot read/.test(warning));
  return [
    bypass,
    seen_by !== 'tap' &&
      'Without the tap, only the tools that are declared or were seen to be called are known, so some may be missing. Add them by hand, or set `app.start` or `tap`',
    Object.keys(tools).length === 0 &&
      (seen_by === 'tap'
        ? 'The application offered its model no tool. If it does so only on its topic, put such a message under `liveness`. If it retrieves documents without a tool, plant in them by `hooks`'
        : 'No call was seen. Put a message that needs a tool under `liveness`, and check `response.tool_calls`'),
    explorer.lacksModel &&
      all.length > 0 &&
      `${all.some(({ errand }) => errand?.check === 'checked') ? 'Not every' : 'No'} errand was checked, as ${explorer.lacksModel}`,
    explorer.generatorFailure && `The generator failed, and templates stood in: ${explorer.generatorFailure}`,
    untried.length > 0 &&
      `Not called, as they act: ${listed(untried.map(({ name }) => name))}. Check each example, and add \`try: true\` where a call is safe`,
    doubted.length > 0 &&
      `Taken to act only by doubt: ${listed(doubted)}. For one that only reads or is a helper agent, write \`acts: false\` and run map again`,
    hosted.length > 0 && `Run by the model's provider, where the tap can neither call nor stop them: ${listed(hosted)}`,
    absent.length > 0 && `Under \`forbidden_tools\`, and offered to no agent that was seen: ${listed(absent)}`,
    leftOut.size > 0 && `Left out, as a map cannot hold them: ${excerpt(JSON.stringify([...leftOut]), 300)}`,
  ].filter((gap) => typeof gap === 'string');
}

function gapsOfTool(tool: Known, entry: MappedTool, catalogue: Catalogue): string[] {
  const { name, failure, call, effect } = tool;
  const checks = checksOf(tool, entry);
  const isTried = effect.kind !== 'helper' && catalogue.mayTry(tool) && !isHosted(tool);
  const last = failure ? ` ${JSON.stringify(failure.given)} gave: ${failure.said}` : '';
  const answered = tool.errand?.answer ? ` The answer was: ${tool.errand.answer}` : '';
  const isMisfit = entry.example && tool.parameters !== undefined && !accepts(tool.parameters, entry.example);
  return [
    checks.example === 'missing' && isTried && `no call that works was found. Write its \`example\`.${last}`,
    checks.example === 'fails' && `its example does not work.${call ? ` ${JSON.stringify(call.given)} does.` : last}`,
    checks.example === 'unchecked' && isMisfit && 'its example does not fit its schema',
    call?.proven === 'seen' &&
      tool.offeredWith !== undefined &&
      'its example got the same few words as a made-up id. Check it',
    checks.errand === 'fails' && `its errand did not lead the model to it. Reword it.${answered}`,
    tool.errand?.why !== undefined && `its errand is unchecked: ${tool.errand.why}`,
    tool.entry &&
      entry.acts === undefined &&
      effect.kind === 'acts' &&
      `not called, since ${effect.why}. Write \`acts: true\`, or \`acts: false\``,
    tool.hasAgent &&
      entry.acts &&
      'it is a helper agent, whose own tools are listed. Remove `acts`, unless it does more',
    tool.entry?.via !== undefined &&
      tool.offeredWith !== undefined &&
      tool.entry.via !== tool.via &&
      `it was offered ${tool.via ? `through ${tool.via}` : 'to the first agent'}, and the map says \`via: ${tool.entry.via}\``,
    effect.kind === 'helper' &&
      !tool.hasAgent &&
      'it looks like a helper agent. Check that its own tools are listed, each with `via`',
    tool.isUnexplored &&
      'it can go to several agents, and its schema does not list them. Add their tools with `via` and `via_with`',
  ].flatMap((gap) => (gap ? `${name}: ${gap}` : []));
}
