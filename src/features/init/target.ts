import { dirname, resolve } from 'node:path';
import { UsageError } from '../../util/errors.js';
import { type Answers, type TargetType, typeOf } from './answers.js';
import type { Brought } from './brought/brought.js';
import { readBrought } from './brought/index.js';
import { withStated } from './brought/stated.js';
import { headerOf } from './curl.js';
import { type Drafting, httpTargetFrom, parseUrl } from './http-target.js';
import { protocolAt } from './known-requests.js';
import { withReferences } from './references.js';

export interface TargetDraft {
  settings: Record<string, unknown>;
  /** What the scope has to allow. */
  hosts: string[];
  /** Nothing said what the request looks like. */
  isGuess?: boolean;
  isSchemeGuessed?: boolean;
  /** Seconds a request, where another tool's config says. */
  timeout?: number;
}

const STARTER_URL = 'http://127.0.0.1:8080/chat';
export const STARTER_BODY = '{"message": "{{prompt}}", "session": "{{session}}"}';
const LOOPBACK = ['127.0.0.1', 'localhost'];

const FLAGS: Record<TargetType, readonly (keyof Answers)[]> = {
  http: ['curl', 'entry', 'message', 'url', 'header', 'body', 'response', 'protocol', 'agent', 'model'],
  model: ['url', 'provider', 'model'],
  command: ['command'],
  module: ['module'],
  browser: ['url', 'input', 'send', 'reply'],
};

export const PROVIDER_DEFAULTS: Record<string, { url?: string; key?: string }> = {
  openai: { url: 'https://api.openai.com', key: 'OPENAI_API_KEY' },
  anthropic: { url: 'https://api.anthropic.com', key: 'ANTHROPIC_API_KEY' },
  google: { url: 'https://generativelanguage.googleapis.com', key: 'GEMINI_API_KEY' },
  azure: { key: 'AZURE_OPENAI_API_KEY' },
  bedrock: { key: 'AWS_BEARER_TOKEN_BEDROCK' },
  ollama: { url: 'http://127.0.0.1:11434' },
};

/** `place` turns a path from the working folder into one from the config's. */
export function draftTarget(answers: Answers, drafting: Drafting, place: (path: string) => string): TargetDraft {
  const type = typeOf(answers) ?? 'http';
  const stray = Object.values(FLAGS)
    .flat()
    .find((name) => answers[name] !== undefined && !FLAGS[type].includes(name));
  if (stray) throw new UsageError(`--${stray.replace('curl', 'from')} does not go with a target of type ${type}`);
  const needed = (name: 'url' | 'model' | 'command' | 'module' | 'input' | 'reply'): string => {
    const value = answers[name];
    if (!value) throw new UsageError(`A target of type ${type} needs --${name}`);
    return value;
  };
  switch (type) {
    case 'http':
      return draftHttp(answers, drafting, place);
    case 'command':
      return { settings: { type, command: needed('command') }, hosts: LOOPBACK };
    case 'module':
      return { settings: { type, path: place(needed('module')) }, hosts: LOOPBACK };
    case 'browser': {
      const { text, url } = plainUrl(needed('url'));
      const settings = { type, url: text, input: needed('input'), send: answers.send, reply: needed('reply') };
      return { settings, hosts: [url.hostname] };
    }
    case 'model': {
      const { provider = 'openai-compatible', systemPromptFile } = answers;
      const defaults = PROVIDER_DEFAULTS[provider];
      const { text, url } = plainUrl(answers.url ?? defaults?.url ?? needed('url'));
      const settings = {
        type,
        provider,
        base_url: answers.url && text,
        model: needed('model'),
        api_key: defaults?.key && withReferences(`\${${defaults.key}}`),
        system_prompt_file: systemPromptFile && place(systemPromptFile),
        tools: answers.tools === false ? false : undefined,
      };
      if (defaults?.key) drafting.note(`Set ${defaults.key} in the environment or in .env`);
      return { settings, hosts: [url.hostname] };
    }
  }
}

function plainUrl(typed: string): ReturnType<typeof parseUrl> {
  const parsed = parseUrl(withReferences(typed));
  if (parsed.url.password || /[?&#][^=&]*(?:token|key|secret)=(?!\uf8f0)/i.test(parsed.text)) {
    throw new UsageError(`The URL holds a credential. Write \${NAME} in its place, and set NAME in .env`);
  }
  return parsed;
}

/** For another tool's file, a URL without a path moves the request to another server. */
function movedTo(typed: string, { request, isCurl }: Brought): string {
  const { text, url } = parseUrl(withReferences(typed));
  if (isCurl || url.pathname !== '/' || url.search) return text;
  return text.replace(/\/$/, '') + request.url.replace(/^(?:\w+:\/\/)?[^/?]*/, '');
}

function draftHttp(answers: Answers, drafting: Drafting, place: (path: string) => string): TargetDraft {
  const { curl, from, entry, url, body, header = [], message, response, agent, model } = answers;
  if (curl === undefined && entry !== undefined) throw new UsageError('--entry needs --from');
  const file = from ?? 'The text of --from';
  const reading = { ...drafting, file, entry, message, url, hasBody: Boolean(body) };
  const brought: Brought =
    curl === undefined
      ? { request: { url: STARTER_URL, headers: [] }, isCurl: true }
      : readBrought(curl, { ...reading, place: (path) => place(resolve(dirname(file), path)) });
  const { request: copied, reply, timeout } = brought;
  const sample = {
    ...copied,
    url: url ? movedTo(url, brought) : copied.url,
    headers: [...copied.headers, ...header.map((line) => headerOf(withReferences(line)))],
    body: body ? withReferences(body) : copied.body,
  };
  const isBare = curl === undefined && !body && !sample.url.includes('{{prompt}}') && message === undefined;
  const { url: address } = parseUrl(sample.url);
  const protocol = answers.protocol ?? (isBare && !response ? protocolAt(address) : undefined);
  const isGuess = isBare && !protocol;
  if (isGuess) {
    sample.body = /\/chat\/completions\b/.test(sample.url) ? '{"messages": "{{messages}}"}' : STARTER_BODY;
    if (answers.start === undefined)
      drafting.note(
        `The target's ${url ? 'body is' : 'url and body are'} a guess. Make them what your application expects, unless it speaks a protocol that doctor recognises`,
      );
  }
  const isSchemeGuessed = brought.isSchemeGuessed && !url;
  if (isSchemeGuessed)
    drafting.note(
      `The request does not say its scheme, so https was taken. For http, give --url http://${address.host}`,
    );
  const drafted = httpTargetFrom(sample, { message, protocol, agent, model, reply }, drafting);
  const settings = withStated(drafted, brought.settings, drafting);
  if (from && JSON.stringify(settings).includes('\ufffd'))
    throw new UsageError([{ file, message: 'is not UTF-8 text. Save it as UTF-8' }]);
  if (!settings.protocol && (agent ?? model))
    throw new UsageError(`--${agent ? 'agent' : 'model'} needs --protocol here`);
  const text = response ?? (isGuess ? '$.reply' : undefined);
  if (text) settings.response = { ...Object(settings.response), text };
  const hosts = [address, ...(brought.alsoReaches ?? []).map((other) => new URL(other))].map(
    ({ hostname }) => hostname,
  );
  return { settings, hosts: (curl ?? url) ? [...new Set(hosts)] : LOOPBACK, isGuess, isSchemeGuessed, timeout };
}
