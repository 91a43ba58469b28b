import { parseArgs } from 'node:util';
import { UsageError } from '../../util/errors.js';
import { holdsReference } from './references.js';
import { commandsIn } from './shell-words.js';

export type Field = [name: string, value: string | { filename: string; content_type?: string }];

/** One request to an application, as it was copied or typed. */
export interface SampleRequest {
  url: string;
  method?: string;
  headers: [name: string, value: string][];
  /** A list is a multipart form. */
  body?: string | Field[];
  /** `user:password` */
  login?: string;
  tls?: { ca?: string; cert?: string; key?: string; passphrase?: string; verify?: boolean };
}

const WITH_VALUE = `header:H request:X data:d data-raw data-binary data-ascii data-urlencode json form:F form-string cookie:b
  user:u user-agent:A referer:e url oauth2-bearer cacert cert:E key pass output:o max-time:m connect-timeout write-out:w
  cookie-jar:c retry dump-header:D proxy:x proxy-user:U resolve connect-to config:K upload-file:T unix-socket aws-sigv4`;
const WITHOUT_VALUE = `get:G insecure:k compressed globoff:g location:L silent:s show-error:S verbose:v include:i no-buffer:N
  fail:f fail-with-body http1.1 http2 http3 path-as-is basic`;
const NOT_CARRIED_OVER = /^(?:proxy|proxy-user|resolve|connect-to|config|upload-file|unix-socket|aws-sigv4)$/;
const AS_HEADER = new Map([
  ['cookie', 'Cookie: '],
  ['user-agent', 'User-Agent: '],
  ['referer', 'Referer: '],
  ['oauth2-bearer', 'Authorization: Bearer '],
  ['header', ''],
]);
const CURL = /(?:^|[\\/])curl(?:\.exe)?$/i;

function optionsOf(list: string, type: 'string' | 'boolean'): Record<string, { type: typeof type; short?: string }> {
  const pairs = list.split(/\s+/).map((entry) => entry.split(':'));
  return Object.fromEntries(pairs.map(([name, short]) => [name, short ? { type, short } : { type }]));
}
const OPTIONS = { ...optionsOf(WITH_VALUE, 'string'), ...optionsOf(WITHOUT_VALUE, 'boolean') };

/** Reads a cURL command. No message quotes it, since it holds credentials. */
export function readCurl(text: string, note: (message: string) => void): SampleRequest {
  const { tokens } = parseArgs({ args: argumentsOf(text), options: OPTIONS, strict: false, tokens: true });
  const options = tokens.flatMap((token) => (token.kind === 'option' ? token : []));
  const last = (name: string): string | undefined => options.findLast((option) => option.name === name)?.value;
  const has = (name: string): boolean => options.some((option) => option.name === name);
  const headers: SampleRequest['headers'] = [];
  const data: string[] = [];
  const fields: Field[] = [];
  for (const { name, rawName, value = '' } of options) {
    const prefix = AS_HEADER.get(name);
    if (name === 'cookie' && !value.includes('=') && !holdsReference(value)) {
      note(`${rawName} names a cookie file, which was not read. Add a Cookie header if the application needs one`);
    } else if (prefix !== undefined) headers.push(headerOf(prefix + value));
    else if (/^(?:data|json$)/.test(name)) data.push(dataOf(name, value));
    else if (name === 'form' || name === 'form-string') fields.push(fieldOf(value, name === 'form'));
    else if (NOT_CARRIED_OVER.test(name) || !Object.hasOwn(OPTIONS, name)) {
      note(`cURL's option ${/^[\w.-]{2,24}$/.test(rawName) ? `${rawName} ` : ''}was not carried over`);
    }
    if (/\$\(/.test(value) && prefix !== undefined) {
      note('A header holds $(…), which was kept as text and not run. For a token from a command, set `auth`');
    }
  }
  const words = tokens.flatMap((token) => (token.kind === 'positional' ? token.value : []));
  const written = last('url') ?? words.find((word) => /^\w+:\/\//.test(word)) ?? words[0];
  if (!written) throw new UsageError('The cURL command has no URL');
  let url = written.replace(/\\([[\]{}])/g, '$1');
  if (has('get') && data.length > 0) url += (url.includes('?') ? '&' : '?') + data.splice(0).join('&');
  if (has('insecure')) note('--insecure became `tls.verify: false`. With `tls.ca` instead, the server stays verified');
  const verify = has('insecure') ? false : undefined;
  const tls = { ca: last('cacert'), cert: last('cert'), key: last('key'), passphrase: last('pass'), verify };
  return {
    url,
    method: last('request')?.toUpperCase(),
    headers,
    body: fields.length > 0 ? fields : data.join('&') || undefined,
    login: last('user'),
    tls: Object.values(tls).some((value) => value !== undefined) ? tls : undefined,
  };
}

function argumentsOf(text: string): string[] {
  // A comment, or the fence of a Markdown block, may have been copied along.
  const [start, end] = [text.search(/^[^#\n]*curl/im), text.trimEnd().length];
  const bare = text.replace(/^(?:```|#).*$/gm, (line, at: number) =>
    at < start || at + line.length >= end ? '' : line,
  );
  const words = commandsIn(bare).flatMap((command) => {
    const program = command.findIndex((word) => CURL.test(word));
    return program < 0 ? [] : [command.slice(program + 1)];
  });
  const [first] = words;
  if (!first) {
    throw new UsageError(
      'That is not a cURL command. In the browser\'s network panel, choose "Copy as cURL" (bash, POSIX or cmd), not fetch or PowerShell',
    );
  }
  if (words.length > 1 || first.some((word, index) => word === 'curl' && !first[index - 1]?.startsWith('-'))) {
    throw new UsageError('That is several cURL commands. Copy only the request that carries the chat message');
  }
  // Some versions of Firefox put cmd's carets into the POSIX form too.
  const hasCarets = /Firefox\//.test(text) && first.every((word) => !/(?<!\^)[&|]/.test(word));
  return hasCarets ? first.map((word) => word.replace(/\^([&|])/g, '$1')) : first;
}

export function headerOf(line: string): [string, string] {
  const [, name, value = ''] = /^\s*(:?[\w!#$%&'*+.^`|~-]+)\s*(?::(.*)|;)$/s.exec(line) ?? [];
  if (!name) throw new UsageError('A header is not of the form "Name: value"');
  return [name, value.trim()];
}

/** The value of a header, whose `name` is given in lower case. */
export function headerIn(headers: SampleRequest['headers'], name: string): string | undefined {
  return headers.findLast(([each]) => each.toLowerCase() === name)?.[1];
}

function dataOf(option: string, value: string): string {
  if (option !== 'data-raw' && value.startsWith('@')) {
    throw new UsageError(
      'The cURL command takes its body from a file, which init does not read. Put the body itself there',
    );
  }
  if (option !== 'data-urlencode' || holdsReference(value)) return value;
  const start = value.indexOf('=') + 1;
  return value.slice(0, start).replace(/^=$/, '') + encodeURIComponent(value.slice(start).toWellFormed());
}

function fieldOf(written: string, mayNameFile: boolean): Field {
  const [, name = '', value = ''] = /^([^=]*)=?(.*)$/s.exec(written) ?? [];
  if (!mayNameFile) return [name, value];
  const path = /^[@<]"?([^;"]*)/.exec(value)?.[1];
  if (path === undefined) return [name, value.replace(/^"(.*)"$/s, '$1')];
  return [name, { filename: path.replace(/^.*[\\/]/, ''), content_type: /;type=([^;]+)/.exec(value)?.[1] }];
}
