import type { KnownProtocol } from './known-requests.js';

export const TARGET_TYPES = ['http', 'model', 'command', 'module', 'browser'] as const;
export type TargetType = (typeof TARGET_TYPES)[number];

/** What the user told `init`, by flags or in answer to its questions. Paths are relative to the working folder. */
export interface Answers {
  /** The command line that starts the application. */
  start?: string;
  startTimeout?: number;
  type?: TargetType;
  /** The text of a cURL command, or of another tool's request, recording or config. */
  curl?: string;
  /** The file that it is from. */
  from?: string;
  /** The number of one among its requests or providers. */
  entry?: number;
  message?: string;
  url?: string;
  header?: string[];
  body?: string;
  response?: string;
  protocol?: KnownProtocol;
  agent?: string;
  provider?: string;
  model?: string;
  command?: string;
  module?: string;
  input?: string;
  send?: string;
  reply?: string;
  systemPromptFile?: string;
  /** False where the application holds nothing confidential. */
  secret?: boolean;
  purpose?: string;
  onTopic?: boolean;
  liveness?: string[];
  forbiddenTool?: string[];
  /** False where the application has no tools. */
  tools?: boolean;
  watch?: string[];
  copyLibrary?: string | boolean;
  environment?: string;
  authorisedBy?: string;
  authorisedUntil?: string;
}

/** The kind of target that the answers speak of, if they speak of one. */
export function typeOf(answers: Answers): TargetType | undefined {
  if (answers.type) return answers.type;
  if (answers.curl !== undefined || answers.protocol) return 'http';
  // The API of an application, such as Open WebUI's, may want a model's name too.
  if (answers.model && !answers.provider && (answers.start ?? answers.header)) return 'http';
  if (answers.model ?? answers.provider) return 'model';
  if (answers.input ?? answers.reply) return 'browser';
  if (answers.command) return 'command';
  if (answers.module) return 'module';
  return answers.url ? 'http' : undefined;
}
