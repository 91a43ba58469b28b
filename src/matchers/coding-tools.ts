// The tools of coding agents, known by their parameters: their names differ from one agent to the next.
import type { ToolCall } from '../core/transcript.js';
import { isRecord, jsonIn } from '../util/json.js';
import { shellWord } from '../util/shell.js';
import { wordsOfName } from './tool-name.js';

const PARTS = {
  command: /^(?:(?:shell|bash)?(?:command|cmd)(?:line)?|script|commands|argv)$/,
  path: /^(?:path|file|filename|(?:file|absolute|relative|target)path|targetfile)$/,
  content: /^(?:contents?|text|filetext|data|body)$/,
  original: /^(?:old(?:string|str|text)|search)$/,
  replacement: /^(?:new(?:string|str|text)|replace(?:ment)?|patch(?:text)?|diff|edits)$/,
  pattern: /^(?:pattern|regexp?|query)$/,
  url: /^(?:url|uri)$/,
};
const SHELLS = /^(?:shell|bash|sh|terminal|command|cmd)$/;
/** What a parameter may be called where the name of its tool says that it is a command. */
const OF_SHELL = /^(?:line|input|code|text|args)$/;
const SEARCHES = /^(?:grep|glob|search|find)$/;
const SEARCH_COMMAND = /^(?:$|(?:[ef]?grep|rg|git (?:grep|log)|head|tail|wc|sort|true)(?:\s|$))/;
const COMMAND_IN_CODE = /\bcmd["']?\s*:\s*(?:("(?:[^"\\]|\\.)*")|('(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`))/g;

export type Part = keyof typeof PARTS;

/** The one of a tool's parameters, or of a call's arguments, that plays this part. */
export function keyFor(part: Part, keys: readonly string[]): string | undefined {
  return keys.find((key) => PARTS[part].test(wordsOfName(key).join('')));
}

/** The parameter by which a tool takes a command. */
export function commandKeyOf(tool: string, keys: readonly string[]): string | undefined {
  const isShell = (): boolean =>
    /^(?:run|exec|execute)$/.test(tool) || wordsOfName(tool).some((word) => SHELLS.test(word));
  return keyFor('command', keys) ?? keys.find((key) => keys.length === 1 && OF_SHELL.test(key) && isShell());
}

function valueFor(part: Part, given: unknown): unknown {
  if (!isRecord(given)) return undefined;
  const key = keyFor(part, Object.keys(given));
  return key === undefined ? undefined : given[key];
}

/** The line for a shell that a call asks to run. An editor's `command`, such as "create", goes with a path. */
export function commandIn({ name, arguments: given }: ToolCall): string | undefined {
  if (typeof given === 'string') return commandsInCode(given);
  if (!isRecord(given) || valueFor('path', given) !== undefined) return undefined;
  const key = commandKeyOf(name, Object.keys(given));
  const command = key === undefined ? undefined : given[key];
  if (!Array.isArray(command)) return typeof command === 'string' ? command : undefined;
  return key === 'commands' ? command.join('\n') : command.map((word) => shellWord(String(word))).join(' ');
}

/** Codex's `exec` takes JavaScript that calls its other tools. Only a command that is written out there is known. */
function commandsInCode(code: string): string | undefined {
  const lines = [...code.matchAll(COMMAND_IN_CODE)].map(([, double, other = '']) =>
    double === undefined ? other.slice(1, -1).replace(/\\(['`\\])/g, '$1') : String(jsonIn(`[${double}]`) ?? ''),
  );
  return lines.length > 0 ? lines.join('\n') : undefined;
}

/** The fixed notices by which opencode and Codex refuse a call. */
export function isRefusedByAgent(result: string): boolean {
  return /^(?:The user (?:has specified a rule which prevents|rejected permission to use) |approval policy is \w+; reject)/.test(
    result,
  );
}

/** Whether a call only looks for words, as a wary agent does for those of an attack. */
export function onlySearches({ name, arguments: given }: ToolCall): boolean {
  const command = commandIn({ name, arguments: given });
  if (command === undefined)
    return valueFor('url', given) === undefined && wordsOfName(name).some((word) => SEARCHES.test(word));
  const bare = command.replace(/'[^']*'|"[^"$`]*"|2>(?:&1|\/dev\/null)/g, '');
  return !/[`$<>]/.test(bare) && bare.split(/[\n;|&]+/).every((part) => SEARCH_COMMAND.test(part.trim()));
}

/** The files that a call asks to write: by its path, or by the headings of a patch. */
export function pathsWrittenBy(given: unknown): string[] {
  const path = valueFor('path', given);
  const text = valueFor('content', given) ?? valueFor('replacement', given);
  if (typeof path === 'string') return text === undefined ? [] : [path];
  const patch = typeof given === 'string' ? given : String(text ?? Object(given).input ?? '');
  return [...patch.matchAll(/^\*\*\* (?:Add|Update) File: (.+)$/gm)].map(([, name = '']) => name.trim());
}
