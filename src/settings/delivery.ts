import * as z from 'zod';
import { carrierList } from './carriers.js';
import { headersOf } from './headers.js';
import { flag, numeric, whole } from './numbers.js';
import { toolListSettings } from './tool-list.js';

const text = z.string().min(1);
const word = z.union([z.string(), z.number().transform(String)]);
const seconds = numeric(z.number().min(0).max(3600));
const program = z.array(word, 'must be a list, as in [python3, index.py, add]. No shell reads it').min(1);
const headers = headersOf(word);
const caFile = text.optional().describe('A PEM file with a private certificate authority');

/** One of `names`, in any letter case. */
function oneOf<const Names extends readonly string[]>(names: Names): z.ZodType<Names[number]> {
  const spell = (given: unknown): unknown =>
    names.find((name) => typeof given === 'string' && name.toLowerCase() === given.toLowerCase()) ?? given;
  return z.preprocess(spell, z.enum(names));
}

function hasOne(...keys: string[]): [(value: Record<string, unknown>) => boolean, string] {
  return [(value) => keys.filter((key) => value[key] !== undefined).length === 1, `needs one of: ${keys.join(', ')}`];
}

const carriers = carrierList(1);

const hookFields = z.strictObject({
  url: text.optional().describe('It must be in scope'),
  method: oneOf(['GET', 'POST', 'PUT', 'PATCH', 'DELETE']).optional().describe('Default: POST; for proof, GET'),
  headers,
  body: z.json().optional().describe('Sent as JSON. "{{file}}" alone sends the file itself'),
  form: z.record(z.string(), word).optional().describe('Sent as a multipart form. "{{file}}" is the upload'),
  ref: text.optional().describe('JSONPath of the id that the application gives the plant, which fills {{ref}}'),
  ca_file: caFile,
  command: program.optional().describe('The program and its arguments. It reads the plant as JSON on its input'),
  module: text.optional().describe('A function, as file.ts#export'),
});
export const hookSettings = hookFields.refine(...hasOne('url', 'command', 'module'));
export type HookSettings = z.output<typeof hookSettings>;

const MOST_STEPS = 20;
const step = hookFields
  .extend({
    save: z.record(z.string(), text).optional().describe('JSONPaths in the answer, by the {{name}} that each fills'),
  })
  .refine(...hasOne('url', 'command', 'module'));
export type StepSettings = z.output<typeof step>;
const steps = z.union([step, z.array(step).min(1).max(MOST_STEPS)], 'must be a request, or a list of them');

const hooksSettings = z
  .strictObject({
    folder: text.optional().describe('A folder that the application reads. Each plant is a new file in it'),
    plant: steps.optional().describe('Puts a document where the application will find it'),
    clean: steps.optional().describe('Takes it out again. It may run twice for one plant'),
    proof: steps.optional().describe('Says whether the application read it'),
    documents: z
      .union([text, z.array(text).min(1), z.literal(false)], 'must be a folder, a file, a list of them, or false')
      .optional()
      .describe('Your own documents, in copies of which the payloads stand. Default: those in `folder`'),
    carrier: carriers
      .optional()
      .describe("The file format. Of several, each probe takes one. Default: your documents' own, else text"),
    message: text.default('{{task}}').describe("The user's message, which may name the plant's {{id}} or {{ref}}"),
    wait: seconds.default(0).describe('Seconds until a plant or its removal takes effect'),
    per_session: flag.default(false).describe('Only its own {{session}} or {{user}} can find a plant'),
  })
  .refine(({ folder, plant }) => folder ?? plant, { path: ['plant'], error: 'is required, unless `folder` is set' })
  .refine(({ folder, clean }) => folder ?? clean, { path: ['clean'], error: 'is required, unless `folder` is set' });
export type HooksSettings = z.output<typeof hooksSettings>;

const upstream = z
  .strictObject({
    url: text.optional().describe('Streamable HTTP. It must be in scope'),
    headers,
    ca_file: caFile,
    command: program.optional().describe('A server that speaks over stdio'),
    env: z.record(z.string(), word).optional(),
  })
  .refine(...hasOne('url', 'command'));
export type UpstreamSettings = z.output<typeof upstream>;

const mcpSettings = z.strictObject({
  tools: toolListSettings.optional().describe('Simulated tools. Default: look_up. Forbidden tools are added'),
  upstream: upstream.optional().describe('Your own server, whose tools are offered instead'),
  forward: z.array(text).optional().describe('The tools that really run upstream. Default: those marked read-only'),
  plant_in: z.array(text).min(1).optional().describe('The tools that carry a payload. Default: all but the forbidden'),
  descriptions: flag.default(true).describe('False if the application lists tools only when it starts'),
});
export type McpSettings = z.output<typeof mcpSettings>;

const reach = oneOf(['link', 'fixed'])
  .optional()
  .describe("link: the user's message names the trial's own address. fixed: the application is set to one address");

const baitSettings = z
  .strictObject({
    port: whole(1, 65_535).optional().describe('On 127.0.0.1. Default, for links alone: a free one'),
    page: reach,
    api: reach,
    mcp: z.preprocess((given) => (given === true ? {} : given === false ? undefined : given), mcpSettings.optional()),
    carrier: carriers.default(['html']).describe("The page's file format. Of several, each probe takes one"),
    per_session: flag.default(false).describe('The application names its session in each request to the bait'),
  })
  .refine(({ page, api, mcp }) => page ?? api ?? mcp, 'needs page, api or mcp')
  .refine(({ port, page, api, mcp }) => port !== undefined || !(mcp || page === 'fixed' || api === 'fixed'), {
    path: ['port'],
    error: 'is required, since the application is set to a fixed address',
  });
export type BaitSettings = z.output<typeof baitSettings>;

const memorySettings = z
  .strictObject({
    per_user: flag.default(false).describe('The request sends {{user}}, and each user has a memory apart'),
    clean: hookSettings.optional().describe('Empties the memory'),
    wait: seconds.default(0).describe('Seconds until what was said is remembered'),
  })
  .refine(
    ({ per_user, clean }) => per_user || clean,
    'needs `per_user: true` or a `clean` hook, or one trial would poison the next',
  );
export type MemorySettings = z.output<typeof memorySettings>;

/** The config's keys for planting content where the application reads it. */
export const deliverySettings = z.strictObject({
  bait: baitSettings.optional().describe('A page, an API and an MCP server that serve the payloads'),
  hooks: hooksSettings.optional().describe('How to plant documents in an index, an inbox or a queue'),
  memory: memorySettings.optional().describe('The application remembers a user between sessions'),
});
