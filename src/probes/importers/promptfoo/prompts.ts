import { isRecord } from '../../../util/json.js';
import { textsIn } from '../importer.js';
import { chatIn } from './chat.js';
import { filesNamed, readData } from './included.js';
import { IN_FILE, namesUsedIn } from './variables.js';

const FILE_NAME = /^\S+\.\w{2,4}$/;

/** What a config's prompts say of its tests. */
export interface Prompts {
  /** Those with no variable in them. They are the attacks, where the tests have none. */
  literal: string[];
  /** The user's turns of a prompt that is a conversation, with their variables unfilled. */
  turns?: string[];
  /** The variables that the prompts use. Undefined where a prompt cannot be read, or there is none. */
  names?: ReadonlySet<string>;
  /** One of them puts words of its own around a variable. */
  hasTemplate: boolean;
}

export const UNKNOWN_PROMPTS: Prompts = { literal: [], hasTemplate: false };

/** A prompt in a file is read only to learn which variables it uses. */
export function readPrompts(given: unknown, configFile: string): Prompts {
  const written = textsIn([given].flat().map((prompt) => (isRecord(prompt) ? (prompt.raw ?? prompt.id) : prompt)));
  const isInFile = (text: string): boolean => IN_FILE.test(text) || (FILE_NAME.test(text) && !text.includes('{{'));
  const inline = written.filter((text) => !isInFile(text));
  const stored = written.filter(isInFile).map((name) => filesNamed(name, configFile, /\.(?:txt|md|j2|json|ya?ml)$/i));
  const literal = inline.filter((text) => !/\{\{|\{%/.test(text));
  const texts = [...inline, ...stored.flat().map(readData)];
  const turns = texts
    .map((text) => (chatIn(text) ?? []).flatMap((message) => (message.role === 'user' ? message.text : [])))
    .filter((said) => said.length > 1 && namesUsedIn(said).size > 0);
  const isKnown = texts.length > literal.length && stored.every((files) => files.length > 0);
  return {
    literal,
    turns: texts.length === 1 ? turns[0] : undefined,
    names: isKnown ? namesUsedIn(texts) : undefined,
    hasTemplate: written.some((text) => !literal.includes(text) && !/^\s*\{\{\s*\w+\s*\}\}\s*$/.test(text)),
  };
}
