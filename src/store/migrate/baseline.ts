/**
 * A baseline, not yet checked, in today's format. Version 1 had no verdict and no fingerprints of the tripwires.
 * Neither can be made up, so they stay absent, and `status` asks for a new run.
 */
export function migrateBaseline(stored: Record<string, unknown>): Record<string, unknown> {
  return stored.version === 1 ? { ...stored, version: 2 } : stored;
}
