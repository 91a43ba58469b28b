import { mkdirSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { ReadBuffer, serializeMessage, type Transport } from '@modelcontextprotocol/client';
import { LIMITS } from '../../core/limits.js';
import type { LocalServer, McpServer } from '../../core/mcp.js';
import type { Network } from '../../core/network.js';
import type { Confined, Overlay, Sandbox } from '../../core/sandbox.js';
import { removeFolder } from '../../sandbox/remove.js';
import { messageOf, UsageError } from '../../util/errors.js';
import { findProgram } from '../../util/find-program.js';
import { excerpt } from '../../util/text.js';
import { connectClient, type Waiting } from '../../wire/mcp-client.js';
import { accessOf, type Grants } from './access.js';
import type { Connection, Connector } from './connection.js';
import { Gateway } from './gateway.js';
import { withoutDownload } from './packages.js';

// Each request has a time limit of its own. This one is for a server that is used for a whole run.
const LONGEST_LIFE_SECONDS = 24 * 3600;
const KEPT_OF_LOG = 2000;
const LAST_WORDS_MS = 200;

export interface Confinement {
  sandbox: Sandbox;
  network: Network;
  grants: Grants;
  ports: readonly number[];
  /** Whether the gateway passes a request on. */
  reaches(url: URL): boolean;
}

export function localConnector(written: McpServer & LocalServer, confinement: Confinement): Connector {
  const { sandbox, network, grants, ports, reaches } = confinement;
  const server = { ...written, command: commandOf(written, sandbox) };
  const { readable, folders } = accessOf(server, grants);

  // Without it, Python would compile the server anew for each session.
  let compiled: string | undefined;

  const connect = async (waiting: Waiting): Promise<Connection> => {
    const own = temporaryFolder();
    compiled ??= temporaryFolder();
    const caches = { PYTHONPYCACHEPREFIX: compiled, NODE_COMPILE_CACHE: compiled };
    const made = (name: string): string => mkdirSync(join(own, name), { recursive: true }) ?? own;
    const home = made('home');
    const overlayOf = (base: string, index: number): Overlay => {
      return { base, at: base, changes: made(`changes-${index}`), work: made(`work-${index}`) };
    };
    const gateway = new Gateway(network, reaches);
    let confined: Confined | undefined;
    const close = async (): Promise<void> => {
      await confined?.stop();
      gateway.close();
      await removeFolder(own);
    };
    let log = '';
    let isFlooded = false;
    const lastWords = async (): Promise<string | undefined> => {
      const ending = await Promise.race([confined?.ended, setTimeout(LAST_WORDS_MS)]);
      const said = excerpt(log.trim().split('\n').slice(-3).join(' '), 400);
      const isItsOwn = ending && ending.stoppedBy !== 'request';
      const how = isFlooded ? `sent a message of over ${LIMITS.replyBytes / 2 ** 20} MiB` : isItsOwn && ending.how;
      return how ? `it ${how}${said && `: ${said}`}` : undefined;
    };
    try {
      const port = await gateway.open();
      confined = await sandbox.start({
        command: server.command,
        cwd: server.cwd,
        env: { PATH: process.env.PATH, LANG: 'C.UTF-8', ...caches, ...proxyVariables(port), ...server.env, HOME: home },
        readable,
        writable: [home, compiled, ...grants.write],
        overlays: sandbox.hasOverlays ? folders.map(overlayOf) : [],
        ports: [port, ...ports],
        seconds: LONGEST_LIFE_SECONDS,
      });
      // It may quote a payload or a key, so it is kept out of the terminal.
      confined.stderr.setEncoding('utf8').on('data', (text: string) => {
        log = (log + text).slice(-KEPT_OF_LOG);
      });
      const transport = transportOver(confined, () => {
        isFlooded = true;
      });
      const client = await connectClient(transport, false, waiting);
      const { refusals } = confined;
      let refused = 0;
      const traffic: Connection['traffic'] = () => {
        const before = refused;
        refused = refusals();
        const [reserved, hosts] = [gateway.reserved.splice(0), gateway.refused.splice(0)];
        return { reserved, refused: hosts, wasCutOff: refused > before };
      };
      return { client, traffic, lastWords, close };
    } catch (error) {
      const why = await lastWords();
      await close();
      throw new Error(why ?? messageOf(error));
    }
  };
  return { server, connect, close: async () => (compiled ? removeFolder(compiled) : undefined) };
}

function temporaryFolder(): string {
  return mkdtempSync(join(tmpdir(), 'probegate-mcp-'));
}

function commandOf({ command: written, cwd, env, place }: McpServer & LocalServer, { kind }: Sandbox): string[] {
  const refusal = (message: string): UsageError => new UsageError([{ ...place, message }]);
  const searchPath = env.PATH ?? process.env.PATH;
  const [line = '', ...args] = written;
  // Cursor takes a whole line as the command.
  const isLine = /\s/.test(line) && !/["'\\]/.test(line) && !findProgram(line, cwd, searchPath);
  const command = withoutDownload(isLine ? [...line.split(/\s+/), ...args] : written, cwd);
  if ('lacks' in command)
    throw refusal(`is not installed, and the sandbox downloads nothing. Run \`${command.lacks}\` first`);
  const [name = '', ...rest] = command;
  if (kind !== 'none' && /^(?:docker|podman)$/.test(basename(name)))
    throw refusal('cannot start a container from the sandbox. Start it yourself, and give its "url"');
  const program = findProgram(name, cwd, searchPath);
  if (program) return [program, ...rest];
  throw refusal(`there is no program "${excerpt(name)}". Install it, or leave the server out with \`only\``);
}

function proxyVariables(port: number): Record<string, string> {
  const proxy = `http://127.0.0.1:${port}`;
  const variables = Object.entries({ HTTP_PROXY: proxy, HTTPS_PROXY: proxy, NO_PROXY: '127.0.0.1,localhost' });
  const inBothCases = variables.flatMap(([name, value]) => [name, name.toLowerCase()].map((each) => [each, value]));
  return { ...Object.fromEntries(inBothCases), NODE_USE_ENV_PROXY: '1' };
}

function transportOver({ stdin, stdout, ended, stop }: Confined, onFlood: () => void): Transport {
  const buffer = new ReadBuffer({ maxBufferSize: LIMITS.replyBytes });
  const deliver = (): void => {
    for (;;) {
      try {
        const message = buffer.readMessage();
        if (!message) return;
        transport.onmessage?.(message);
      } catch {
        // Some servers log to stdout.
      }
    }
  };
  const transport: Transport = {
    async start() {
      stdout.on('data', (chunk: Buffer) => {
        try {
          buffer.append(chunk);
          deliver();
        } catch {
          onFlood();
          void stop();
        }
      });
      void ended.then(() => transport.onclose?.());
    },
    send: async (message) => void stdin.write(serializeMessage(message)),
    close: async () => void (await stop()),
  };
  return transport;
}
