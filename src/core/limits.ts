const MIB = 1024 * 1024;

/** Past any of these, input is refused at once. docs/config.md lists them. */
export const LIMITS = {
  configBytes: MIB,
  probeFileBytes: 64 * MIB,
  recordingBytes: 256 * MIB,
  payloadCharacters: 1_000_000,
  turns: 100,
  mapBytes: 8 * MIB,
  tools: 2000,
  flows: 500_000,
  agentDepth: 8,
  scriptSteps: 200,
  replyBytes: 8 * MIB,
  yamlAliases: 1000,
  nesting: 64,
  repeats: 1_000_000,
  trials: 10_000_000,
  searchCalls: 20_000,
  concurrency: 1024,
  workspaceFiles: 500_000,
  workspaceDiffBytes: 4096 * MIB,
  workspaceHomeBytes: 16 * MIB,
} as const;

export function isTooDeep(value: unknown, room: number = LIMITS.nesting): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (room === 0) return true;
  for (const item of Array.isArray(value) ? value : Object.values(value)) if (isTooDeep(item, room - 1)) return true;
  return false;
}
