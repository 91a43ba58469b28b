import { namesCredential } from '../core/credentials.js';
import type { TargetEnvironment } from '../core/target.js';

// Shorter values under such names are mostly switches, as in AUTH_MODE=disabled.
const SHORTEST_KEY = 12;

/** The user's code reads its keys from the environment, and its errors may quote them. A canary stays visible. */
export function maskVariables(variables: NodeJS.ProcessEnv, { credentials, declared }: TargetEnvironment): void {
  for (const [name, value = ''] of Object.entries(variables)) {
    const isCanary = declared.secrets.some((secret) => value.includes(secret));
    if (namesCredential(name) && value.length >= SHORTEST_KEY && !isCanary) credentials.add(value);
  }
}
