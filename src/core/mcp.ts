/** An MCP server, as a client's file describes it, with its variables filled. */
export type McpServer = {
  name: string;
  /** Where it stands, for messages. */
  place: { file: string; line: number | undefined; field: string };
  /** Whether the file lets the client offer a tool of this name. */
  offers(tool: string): boolean;
} & (LocalServer | RemoteServer);

export interface LocalServer {
  kind: 'local';
  command: string[];
  env: Record<string, string>;
  cwd: string;
  /** Where some of `env` came from. */
  envFile?: string;
}

export interface RemoteServer {
  kind: 'remote';
  url: string;
  headers: Record<string, string>;
  /** Undefined where the file does not say. */
  transport: 'http' | 'sse' | undefined;
}
