import * as z from 'zod';
import { browserSettings } from './browser.js';
import { commandSettings } from './command.js';
import { guardSettings } from './guard.js';
import { httpSettings } from './http.js';
import { mcpTargetSettings } from './mcp.js';
import { modelSettings } from './model.js';
import { moduleSettings } from './module.js';
import { websocketSettings } from './websocket.js';
import { workspaceSettings } from './workspace.js';

export const targetSettings = z.discriminatedUnion('type', [
  httpSettings,
  modelSettings,
  moduleSettings,
  commandSettings,
  browserSettings,
  websocketSettings,
  guardSettings,
  workspaceSettings,
  mcpTargetSettings,
]);

export type TargetSettings = z.output<typeof targetSettings>;
