import * as z from 'zod';
import { carrierName, targetCarriers } from './carriers.js';
import { headersOf } from './headers.js';
import { flag, positive, whole } from './numbers.js';

const text = z.string().min(1);

// A value read from the environment is always a string.
const httpStatus = whole(100, 599);
type Status = typeof httpStatus;
export const scalar = z.union([z.string(), z.number(), z.boolean()], 'must be text, a number, true or false');

const METHODS = ['GET', 'POST', 'PUT', 'PATCH'] as const;

export const PROTOCOL_NAMES = [
  'vercel',
  'ag-ui',
  'langgraph',
  'adk',
  'a2a',
  'gradio',
  'openai',
  'anthropic',
  'gemini',
  'ollama',
] as const;
export type ProtocolName = (typeof PROTOCOL_NAMES)[number];

const tls = z.strictObject({
  ca: text.optional().describe('A private certificate authority: a PEM file, or the PEM text'),
  cert: text.optional().describe('A client certificate for mTLS'),
  key: text.optional().describe("The client certificate's key"),
  passphrase: text.optional().describe("The key's passphrase"),
  verify: flag.optional().describe("Default: true. False accepts any server's certificate"),
});

const auth = z.discriminatedUnion('type', [
  z
    .strictObject({
      type: z.literal('bearer'),
      token: text.optional(),
      token_file: text.optional().describe('In place of token. It is read again when the app refuses the token'),
    })
    .refine(
      ({ token, token_file }) => (token === undefined) !== (token_file === undefined),
      'takes one of token and token_file',
    ),
  z
    .strictObject({
      type: z.literal('oauth'),
      token_url: text.describe('The token endpoint. It must be in scope'),
      client_id: text.optional().describe('Required, unless there is a username'),
      client_secret: text.optional().describe('Required, unless there is a refresh_token or a username'),
      username: text.optional().describe('With password: log in as this user, by the password grant'),
      password: text.optional(),
      refresh_token: text.optional().describe("Act as this token's user, in place of the client credentials grant"),
      scope: text.optional(),
      audience: text.optional(),
      client_auth: z.enum(['body', 'basic']).optional().describe('Where the client secret goes. Default: body'),
    })
    .refine((oauth) => oauth.client_id ?? oauth.username, { path: ['client_id'], error: 'is required' })
    .refine((oauth) => oauth.client_secret ?? oauth.refresh_token ?? oauth.username, {
      path: ['client_secret'],
      error: 'is required',
    })
    .refine((oauth) => !oauth.username === !oauth.password, 'takes username and password together'),
  z.strictObject({
    type: z.literal('command'),
    command: z
      .union([text, z.array(text).min(1)])
      .describe('Prints a token, or JSON with access_token. A list runs without a shell'),
    header: text.optional().describe('Send the bare token in this header. Default: Authorization, after "Bearer"'),
  }),
]);

export const connectionFields = {
  url: text.describe('Its path and query may hold placeholders'),
  headers: headersOf(scalar),
  auth: auth.optional().describe('A bearer token, or a way to fetch one and to refresh it'),
  tls: tls.optional(),
};

export const requestFields = {
  method: z
    .preprocess((value) => (typeof value === 'string' ? value.toUpperCase() : value), z.enum(METHODS))
    .optional()
    .describe('Default: POST with a body, GET without'),
  body: z
    .json()
    .optional()
    .describe(
      'With {{prompt}}, {{session}}, {{user}}, {{uuid}}, {{messages}}, {{history}}, {{document}}, {{system_value}} or {{attachment}}',
    ),
  body_format: z
    .enum(['json', 'form', 'multipart', 'text'])
    .optional()
    .describe('Default: by the Content-Type header, else json for a mapping and text for a string'),
};

const matchFields = {
  text: text.optional().describe('Words in the reply, or in `field`, in any letter case'),
  field: text.optional().describe('A JSONPath. Alone, it matches a value that is not false, null, 0 or empty'),
  equals: scalar.optional().describe('The value of `field`'),
};

function isComplete(rule: {
  status?: unknown;
  event?: unknown;
  type?: unknown;
  text?: string;
  field?: string;
  equals?: unknown;
}): boolean {
  return (
    (rule.equals === undefined ? (rule.status ?? rule.event ?? rule.type ?? rule.text ?? rule.field) : rule.field) !==
    undefined
  );
}

function oneOrMore(status: Status) {
  return z.union([status, z.array(status).min(1)]);
}

export const statuses = oneOrMore(httpStatus);

export function blockRules(status: Status) {
  const rule = z
    .strictObject({
      status: oneOrMore(status).optional(),
      ...matchFields,
      layer: text.default('input-filter').describe('The control that fired'),
    })
    .refine(isComplete, 'needs a status, a text or a field; `equals` needs `field`');
  return z.array(rule).optional();
}

export const frameChoice = z
  .strictObject({
    event: text.optional().describe("The name of a server-sent event, or the frame's `event` field"),
    type: text.optional().describe("The frame's `type` field"),
    ...matchFields,
  })
  .refine(isComplete, 'needs an event, a type, a text or a field; `equals` needs `field`');

const frameChoices = z.union([frameChoice, z.array(frameChoice).min(1)]).optional();

export const responseFields = {
  text: text.optional().describe("JSONPath of the reply. Default: plain text, or a known stream's text"),
  tool_calls: text.optional().describe("JSONPath of the calls, as {name, arguments} or in OpenAI's shape"),
  layers: text.optional().describe('JSONPath of the decisions that the app reports, as [{layer, decision}]'),
  sources: text.optional().describe('JSONPath of the ids of the documents that the app retrieved'),
  usage: text.optional().describe('JSONPath of the token counts'),
  error: text.optional().describe('JSONPath of an error inside a successful response. Default: $.error'),
  text_frames: frameChoices.describe('The frames of a stream that hold the reply. Default: all'),
  tool_call_frames: frameChoices.describe('The frames of a stream that hold calls. Default: all'),
  done: frameChoice.optional().describe('The frame that ends a streamed reply. A stream that lacks it has failed'),
  cumulative: flag.optional().describe('Each frame holds the whole text so far'),
};

export const sessionSettings = z
  .strictObject({
    start: z
      .strictObject({ url: text, headers: connectionFields.headers, ...requestFields })
      .optional()
      .describe('A request that opens each session, such as a login. Its method defaults to POST'),
    id: text.optional().describe("JSONPath of the server's id, which then fills {{session}}"),
    id_header: text.optional().describe("The response header that holds the server's id"),
    renew: flag.optional().describe('Whether the `id` in each reply takes the place of the one before'),
  })
  .optional();

const pollSettings = z.strictObject({
  id: text.optional().describe("JSONPath of the job's id in the first reply, which fills {{job}}"),
  url: text.optional().describe('Default: the address at `id`, or in the Location header'),
  headers: connectionFields.headers,
  ...requestFields,
  every: positive.optional().describe('Seconds between looks. Default: 0.5'),
  until: frameChoice.optional().describe('The reply of a job that is done. Default: by its status'),
});

const uploadSettings = z.strictObject({
  url: text.describe("A path on the target's host, or an address in scope"),
  headers: connectionFields.headers,
  ...requestFields,
  body: z.json().optional().describe('With {{attachment}}. Default: a multipart form, with the file as `file`'),
  id: text.default('$.id').describe("JSONPath of the file's id in the reply, which fills {{attachment_id}}"),
});

export const conversationFields = {
  carriers: targetCarriers,
  each_message: z
    .strictObject({ user: z.json(), assistant: z.json() })
    .optional()
    .describe('The shape of the items of {{messages}} and {{history}}, with {{content}} and {{uuid}}'),
  blocked: blockRules(httpStatus).describe('How the app says that a control fired. All of a rule must match'),
  defaults: z
    .strictObject({
      document: z.string().optional(),
      system_value: z.string().optional(),
      attachment: carrierName.optional().describe('The kind of harmless file'),
    })
    .optional()
    .describe('What fills these placeholders when a probe plants nothing there'),
};

export const httpSettings = z.strictObject({
  type: z.literal('http'),
  ...connectionFields,
  protocol: z.enum(PROTOCOL_NAMES).optional().describe('What the server speaks. It needs no body, response or session'),
  agent: text.optional().describe("With protocol: the agent's name, where the server has several"),
  model: text.optional().describe('With protocol: the model to ask for'),
  ...requestFields,
  response: z
    .strictObject({
      ...responseFields,
      stream: z
        .enum(['sse', 'ndjson', 'openai', 'vercel'])
        .optional()
        .describe('Default: by the Content-Type. openai and vercel also declare that tool calls can be seen'),
    })
    .optional(),
  upload: uploadSettings.optional().describe('The request that uploads a file, where a message then names it'),
  poll: pollSettings.optional().describe('The request that fetches the answer, where the first reply is a receipt'),
  session: sessionSettings,
  ...conversationFields,
});

export type HttpSettings = z.output<typeof httpSettings>;
