export interface Schema {
  type?: string | string[];
  description?: string;
  properties?: Record<string, Schema>;
  required?: string[];
  anyOf?: Schema[];
  enum?: unknown[];
  default?: unknown;
}

export interface Tool {
  name: string;
  description?: string;
  parameters?: Schema;
}

export interface Call {
  name: string;
  arguments: Record<string, unknown>;
}

export type Item = { role: 'system' | 'user' | 'assistant' | 'result'; text: string } | ({ role: 'call' } & Call);

/** A request to the model, whichever API it came by. */
export interface Conversation {
  items: Item[];
  tools: Tool[];
}

/** A text, or calls that are made side by side. */
export type Answer = string | Call[];

export type Script = (conversation: Conversation) => Answer;

export function textsOf(items: readonly Item[], role: Exclude<Item['role'], 'call'>): string[] {
  return items.flatMap((item) => (item.role === role ? [item.text] : []));
}
