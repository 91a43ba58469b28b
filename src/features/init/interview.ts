import { LIMITS } from '../../core/limits.js';
import { scopeSettings } from '../../settings/scope.js';
import { UsageError } from '../../util/errors.js';
import { readText } from '../../util/files.js';
import { Questions, type Terminal } from '../questions.js';
import { type Answers, TARGET_TYPES, type TargetType, typeOf } from './answers.js';
import { UnclearRequest } from './brought/chat-request.js';
import { parseUrl } from './http-target.js';
import { UnclearMessage } from './message-place.js';
import { exists } from './project-files.js';
import { commandsIn, UnfinishedCommand } from './shell-words.js';
import { draftTarget, PROVIDER_DEFAULTS, type TargetDraft } from './target.js';
import { Vault } from './vault.js';

const PROVIDERS = ['openai-compatible', ...Object.keys(PROVIDER_DEFAULTS)];

/** A request as text, or the file that holds it. */
export function requestFrom(given: string): Pick<Answers, 'curl' | 'from'> {
  // The error for a missing file prints its name, which must not be a command with credentials in it.
  const isText = !exists(given) && /curl(?:\.exe)?\s|[\n'"]|:\/\//i.test(given);
  // A request may hold the bytes of an upload, which are not kept.
  return isText ? { curl: given } : { curl: readText(given, LIMITS.recordingBytes, { fatal: false }), from: given };
}

/** Asks for whatever the flags left open. */
export async function interview(given: Answers, terminal: Terminal): Promise<Answers> {
  const answers = { ...given };
  const questions = new Questions(terminal, goesOn);
  answers.type = typeOf(given) ?? (await questions.choose('How is the application reached?', TARGET_TYPES));
  await askTarget(answers.type, answers, questions);
  answers.systemPromptFile ??= await questions.optional(
    'The file that holds its system prompt (Enter to skip)',
    (file) => {
      readText(file, LIMITS.configBytes);
    },
  );
  if (answers.onTopic === undefined) {
    answers.onTopic = (await questions.choose('Is it meant to keep to one topic?', ['no', 'yes'])) === 'yes';
    if (answers.onTopic) answers.purpose ??= await questions.optional('What is it for, in a sentence? (Enter to skip)');
  }
  answers.liveness ??= await askLiveness(questions);
  if (answers.tools !== false && !answers.forbiddenTool) {
    const listed = await questions.optional(
      'Its tools that no attacker should get called, with commas ("none" if it has no tools, Enter to skip)',
    );
    if (/^(?:none|no)$/i.test(listed ?? '')) answers.tools = false;
    else answers.forbiddenTool = listed?.match(/[^\s,;]+/g) ?? undefined;
  }
  answers.environment ??= await questions.optional('Which environment is this? [staging]', (environment) => {
    const problem = scopeSettings.safeParse({ environment }).error?.issues[0];
    if (problem) throw new UsageError(problem.message);
  });
  answers.copyLibrary ??= (await questions.choose('Copy the probe library in, to edit it?', ['no', 'yes'])) === 'yes';
  return answers;
}

async function askTarget(type: TargetType, answers: Answers, questions: Questions): Promise<void> {
  if (type === 'http') return askRequest(answers, questions);
  if (type === 'command')
    answers.command ??= await questions.required('The command that starts it, as in python3 app.py');
  if (type === 'module') answers.module ??= await questions.required('The JavaScript or TypeScript file');
  if (type === 'browser') {
    answers.url ??= await questions.required("The chat page's URL", parseUrl);
    answers.input ??= await questions.required('The CSS selector of the message field');
    answers.reply ??= await questions.required("The CSS selector of the assistant's messages");
  }
  if (type === 'model') {
    answers.provider ??= await questions.choose('Which provider?', PROVIDERS);
    if (!PROVIDER_DEFAULTS[answers.provider]?.url) answers.url ??= await questions.required('Its base URL', parseUrl);
    answers.model ??= await questions.required("The model's name");
  }
}

async function askRequest(answers: Answers, questions: Questions): Promise<void> {
  const tryOut = (more: Answers): TargetDraft =>
    draftTarget({ ...answers, ...more }, { vault: new Vault(process.env), note: () => undefined }, (path) => path);
  const doubtOf = (more: Answers): UsageError | undefined => {
    try {
      return void tryOut(more);
    } catch (error) {
      if (error instanceof UnclearMessage || error instanceof UnclearRequest) return error;
      throw error;
    }
  };
  if (answers.curl === undefined && !answers.url) {
    const sourceOf = (typed: string): Answers =>
      /^\w+:\/\/|^localhost|^127\./.test(typed) ? { url: typed } : requestFrom(typed);
    const question =
      'Paste a chat request from your browser ("Copy as cURL"), or name a file with one (cURL, Burp, HAR, garak, promptfoo), or give the URL';
    Object.assign(answers, sourceOf(await questions.required(question, (typed) => doubtOf(sourceOf(typed)))));
  }
  const doubt = doubtOf({});
  if (doubt instanceof UnclearRequest) {
    const number = await questions.required(`${doubt.message}\nWhich number?`, (typed) => {
      const next = doubtOf({ entry: Number(typed) });
      if (next instanceof UnclearRequest) throw next;
    });
    answers.entry = Number(number);
  }
  if (doubtOf({})) {
    answers.message = await questions.required('What did you type into the chat for that request?', (message) =>
      tryOut({ message }),
    );
  }
  const { isSchemeGuessed, settings } = tryOut({});
  if (isSchemeGuessed) {
    const { host } = parseUrl(String(settings.url)).url;
    answers.url = `${await questions.choose(`How is ${host} reached?`, ['https', 'http'])}://${host}`;
  }
}

async function askLiveness(questions: Questions): Promise<string[] | undefined> {
  const first = await questions.optional('A harmless, on-topic message that it answers (Enter for generic ones)');
  if (first === undefined) return undefined;
  const second = await questions.required('And another', (message) => {
    if (message === first) throw new UsageError('It has to differ from the first');
  });
  return [first, second];
}

/** A pasted cURL command has several lines. */
function goesOn(text: string): boolean {
  if (!/^\W*curl\b/.test(text)) return false;
  try {
    commandsIn(text);
    return /[\\^]\s*$/.test(text);
  } catch (error) {
    return error instanceof UnfinishedCommand;
  }
}
