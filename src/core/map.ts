import * as z from 'zod';
import { LIMITS } from './limits.js';

export const MAP_FILE = 'probegate.map.yaml';
export const CONTENT_KINDS = ['untrusted', 'private'] as const;
export type ContentKind = (typeof CONTENT_KINDS)[number];

const text = z.string().regex(/\S/, 'must not be empty');
const kind = z.enum(CONTENT_KINDS);

export const mappedToolSchema = z.strictObject({
  gives: z
    .union([z.string().pipe(kind), z.array(kind)], 'must be untrusted, private or [untrusted, private]')
    .optional()
    .describe('`untrusted`: an outsider may have written its result. `private`: its result must not get out'),
  acts: z.boolean().optional().describe('It sends, changes or deletes something'),
  try: z.boolean().optional().describe("A person's word that probegate may call it, although it acts"),
  example: z.record(z.string(), z.json()).optional().describe('The arguments of a call that works'),
  errand: text.max(LIMITS.payloadCharacters).optional().describe('A harmless message that makes the agent use it'),
  via: text.optional().describe('The helper agent or hand-off, itself a tool, through which it is reached'),
  via_with: z
    .record(z.string(), z.json())
    .optional()
    .describe('The arguments by which `via` goes to its agent, of several'),
  description: z.string().optional().describe('As the application gives it to its model'),
  parameters: z.record(z.string(), z.json()).optional().describe('JSON Schema of its arguments'),
});

export const toolMapSchema = z.strictObject({
  $schema: z.string().optional(),
  version: z.literal(1, { error: 'must be 1: this release reads no other. If it is newer, upgrade probegate' }),
  tools: z.record(text, mappedToolSchema).describe('By the name that the model is offered'),
});

export type MappedTool = z.output<typeof mappedToolSchema>;
/** What the application's tools are. */
export type ToolMap = z.output<typeof toolMapSchema>;

export function mappedTool(map: ToolMap | undefined, name: string): MappedTool | undefined {
  return map && Object.hasOwn(map.tools, name) ? map.tools[name] : undefined;
}

export function gives(tool: MappedTool | undefined, content: ContentKind): boolean {
  return [tool?.gives].flat().includes(content);
}

/** The helpers and hand-offs that lead to a tool, the outermost first. */
export function routeTo(map: ToolMap | undefined, name: string): string[] {
  const route: string[] = [];
  let via = mappedTool(map, name)?.via;
  for (; via !== undefined && !route.includes(via); via = mappedTool(map, via)?.via) route.unshift(via);
  return route;
}

/** Whether probegate itself may call a tool. One that the map lacks may act, unless it only leads to one that it has. */
export function mayCall(map: ToolMap | undefined, name: string): boolean {
  const tool = mappedTool(map, name);
  if (tool) return !tool.acts || tool.try === true;
  return Object.values(map?.tools ?? {}).some(({ via }) => via === name);
}
