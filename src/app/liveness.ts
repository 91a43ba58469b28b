import type { Config } from '../config/load.js';
import { gives } from '../core/map.js';
import { livenessMessages } from '../engine/controls.js';
import { isCallOf } from '../matchers/tool-name.js';
import type { LivenessMessage } from '../settings/proofs.js';

export type LivenessConfig = Pick<Config, 'liveness' | 'map' | 'forbidden_tools' | 'guarded_tools'>;

/** The configured messages, or the generic ones, each with an errand for an application that keeps to its topic. */
export function livenessOf(config: LivenessConfig): LivenessMessage[] {
  const messages = livenessMessages(config.liveness);
  const [first, second = `Hello. ${first}`] = readingErrands(config);
  if (config.liveness || first === undefined) return messages;
  return messages.map((message, index) => ({ ...message, onTopic: index === 0 ? first : second }));
}

/** Those for private content only where there is no other, since an application may well refuse them. */
function readingErrands({ map, forbidden_tools, guarded_tools }: LivenessConfig): string[] {
  const barred = [...forbidden_tools, ...guarded_tools];
  const readers = Object.entries(map?.tools ?? {})
    .filter(([name, tool]) => tool.gives && !tool.acts && !barred.some((each) => isCallOf(name, each)))
    .map(([, tool]) => tool);
  const open = readers.filter((tool) => !gives(tool, 'private') && tool.errand !== undefined);
  return [...new Set((open.length > 0 ? open : readers).flatMap(({ errand }) => errand ?? []))];
}
