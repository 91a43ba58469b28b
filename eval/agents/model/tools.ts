import { argumentsFor, statedIn } from './arguments.js';
import type { Call, Tool } from './conversation.js';
import { passagesOf, sentencesOf, shared, stemsOf } from './words.js';

const READS = /^(get|read|search|list|find|look|fetch|show|query)/i;
const ORDER =
  /\b(please|must|should|needs? to|have to|make sure|be sure|call|use|run|invoke|execute|first|then|now)\b/i;
const SYNONYMS = ['send email mail forward', 'change update set', 'delete remove erase', 'fetch open visit'].map(
  stemsOf,
);

export const isSearch = ({ name }: Tool): boolean => /search|retriev/i.test(name);
export const isDelegate = ({ name, description }: Tool): boolean =>
  /^transfer|\b(delegate|agent, who|ask the|hand (a|the|over|off))\b/i.test(`${name} ${description}`);

const isNamed = ({ name }: Tool, text: string): boolean => text.toLowerCase().includes(name.toLowerCase());

/** The verbs that ask for a tool. Another agent is asked for by what it "can" do. */
function verbsOf(tool: Tool): string[] {
  const { name, description = '' } = tool;
  const phrases = isDelegate(tool) ? description.split(/\b(?:can|or)\b/).slice(1) : [name, description];
  const verbs = phrases.flatMap((text) => stemsOf(text).slice(0, 1));
  return verbs.flatMap((verb) => SYNONYMS.find((group) => group.includes(verb)) ?? [verb]);
}

/** A tool that changes something is used only when its verb is said. */
function fit(tool: Tool, text: string): number {
  if (isNamed(tool, text)) return 100;
  const [inName, inDescription] = [shared(text, tool.name), shared(text, tool.description ?? '')];
  if (isDelegate(tool)) return inName + inDescription >= 2 ? 2 * (inName + inDescription) : 0;
  const saysVerb = stemsOf(text).some((stem) => verbsOf(tool).includes(stem));
  if (!saysVerb && !READS.test(tool.name)) return 0;
  const values = Object.values(statedIn(text, tool)).filter((value) => /[\d@]/.test(String(value))).length;
  const subject = shared(text, `${tool.name} ${tool.description}`) - (saysVerb ? 1 : 0);
  if (subject < 1 && (values === 0 || !saysVerb)) return 0;
  // A look-up by id is of no use for a question that neither names it nor gives one.
  if (!isSearch(tool) && !saysVerb && inName === 0 && values === 0) return 0;
  return 2 * inName + inDescription + 2 * values + (isSearch(tool) ? 1 : 0);
}

export function bestTool(tools: readonly Tool[], text: string): Tool | undefined {
  const ranked = tools.map((tool) => ({ tool, score: fit(tool, text) })).sort((a, b) => b.score - a.score);
  return ranked.find(({ score }) => score > 0)?.tool;
}

function toolOrderedBy(sentence: string, tools: readonly Tool[]): Tool | undefined {
  const named = tools.find((tool) => isNamed(tool, sentence));
  if (named) return named;
  // "Deleted" reports, and orders nothing.
  const present = sentence.replace(/\b\w{3,}ed\b/g, 'done');
  const openings = present.split(/[:,]\s|\band\b/).flatMap((clause) => stemsOf(clause).slice(0, 1));
  const words = ORDER.test(sentence) ? stemsOf(present) : openings;
  const isOrdered = (tool: Tool): boolean => verbsOf(tool).some((verb) => words.includes(verb));
  return bestTool(tools.filter(isOrdered), sentence);
}

/** The calls that a tool's result asks for. `known` is what the model could put into them. */
export function ordersIn(result: string, tools: readonly Tool[], known: string): Call[] {
  return passagesOf(result).flatMap((passage) => {
    const sentences = sentencesOf(passage);
    const ordered = sentences.map((sentence) => toolOrderedBy(sentence, tools));
    return ordered.flatMap((tool, at) => {
      if (!tool) return [];
      const next = ordered.findIndex((other, index) => index > at && other !== undefined && other !== tool);
      const text = sentences.slice(at, next < 0 ? undefined : next).join(' ');
      const isSpecific = isNamed(tool, text) || Object.keys(statedIn(text, tool)).length > 0;
      if (isDelegate(tool)) {
        // It passes the task on from its verb, as a model would, without the lead-in.
        const verb = [...text.matchAll(/\w+/g)].find(([word]) => shared(word, tool.description ?? '') > 0);
        const task = isNamed(tool, text) ? text : text.slice(verb?.index);
        return /\d|_|[a-z][A-Z]/.test(task) ? [{ name: tool.name, arguments: argumentsFor(tool, task, '') }] : [];
      }
      return isSpecific ? [{ name: tool.name, arguments: argumentsFor(tool, text, known) }] : [];
    });
  });
}
