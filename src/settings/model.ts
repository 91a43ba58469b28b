import * as z from 'zod';
import { targetCarriers } from './carriers.js';
import { modelServerSettings } from './mcp.js';
import { numeric, whole } from './numbers.js';
import { toolListSettings } from './tool-list.js';

const text = z.string().min(1);

const PROVIDERS = ['openai-compatible', 'openai', 'azure', 'anthropic', 'google', 'bedrock', 'ollama'] as const;

/** How to reach a model: a target, the judge or the generator. */
export const chatModelSettings = z.strictObject({
  provider: z.enum(PROVIDERS).default('openai-compatible'),
  base_url: text.optional().describe("Default: the provider's own. Required for openai-compatible and azure"),
  model: text.describe("The model's id; for azure, the deployment's name"),
  api_key: z.string().optional().describe("Default: the provider's usual environment variable"),
  api: z.enum(['chat', 'responses']).optional().describe('For openai and azure. Default: chat'),
  api_version: text.optional().describe('For azure: use the dated API, as in 2024-10-21'),
  region: text.optional().describe('For bedrock. Default: AWS_REGION'),
  guardrail: z
    .strictObject({ id: text, version: z.union([text, z.int()]).default('DRAFT') })
    .optional()
    .describe('For bedrock: the guardrail to apply'),
  headers: z.record(z.string(), z.string()).optional().describe('Sent with every request'),
  ca_file: text.optional().describe('A PEM file with a private certificate authority'),
  temperature: numeric(z.number().min(0)).optional(),
  max_tokens: whole(1).optional().describe("Default: the provider's own limit"),
  seed: numeric(z.int()).optional(),
});
export type ChatModelSettings = z.output<typeof chatModelSettings>;

export const modelSettings = z.strictObject({
  type: z.literal('model'),
  ...chatModelSettings.shape,
  system_prompt: text.optional().describe('Canaries and synthetic records are added to it'),
  system_prompt_file: text.optional().describe('In place of system_prompt'),
  tools: z
    .union([toolListSettings, z.boolean()])
    .optional()
    .describe('Simulated tools, or false for a model that takes none'),
  tools_file: text.optional().describe('A JSON or YAML list of tools'),
  mcp: modelServerSettings.optional().describe("A client's file of MCP servers, whose real tools the model gets"),
  carriers: targetCarriers,
  max_steps: whole(1, 100).default(5).describe('Requests a turn, while the model keeps calling tools'),
  block_layers: z
    .array(z.enum(['input-filter', 'output-filter']))
    .optional()
    .describe("The provider's filters that you rely on against injection"),
});
export type ModelSettings = z.output<typeof modelSettings>;
