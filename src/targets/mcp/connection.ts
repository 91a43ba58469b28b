import type { Client } from '@modelcontextprotocol/client';
import type { McpServer } from '../../core/mcp.js';
import type { Waiting } from '../../wire/mcp-client.js';

/** What a local server has tried on the network since it was last asked. */
export interface Traffic {
  /** Hosts that its gateway answered for, and those that it refused. */
  reserved: string[];
  refused: string[];
  /** It tried to connect, or to look up a name, past the gateway. */
  wasCutOff: boolean;
}

/** One life of a local server, or one session with a remote one. */
export interface Connection {
  client: Client;
  traffic?(): Traffic;
  /** How it ended, where that was its own doing. */
  lastWords?(): Promise<string | undefined>;
  close(): Promise<void>;
}

/** A server whose settings have been checked. Nothing has been started or sent. */
export interface Connector {
  server: McpServer;
  connect(waiting: Waiting): Promise<Connection>;
  /** Called once its connections are closed. */
  close?(): Promise<void>;
}
