// A program under bubblewrap has a network of its own, with nothing in it. Before it starts, a short script listens
// there on each granted port, and hands the listeners out. probegate joins their connections to the real ports.
import { connect, type Server, type Socket } from 'node:net';

export const LISTEN_SCRIPT = `
Promise.all(process.argv.slice(1).map((port) => new Promise((done) => {
  const server = require('net').createServer();
  server.listen(Number(port), '127.0.0.1', () => process.send(Number(port), server, done));
}))).then(() => process.send('listening', () => process.exit()));
`;

export class Bridges {
  readonly #servers: Server[] = [];
  readonly #sockets = new Set<Socket>();

  add(server: Server, port: number): void {
    this.#servers.push(server);
    server.maxConnections = 256;
    server.on('connection', (inner) => {
      const outer = connect({ host: '127.0.0.1', port, allowHalfOpen: true });
      inner.allowHalfOpen = true;
      this.#sockets.add(outer);
      outer.on('close', () => this.#sockets.delete(outer));
      for (const [from, to] of [
        [inner, outer],
        [outer, inner],
      ] as const) {
        from.setNoDelay().pipe(to);
        from.on('error', () => to.destroy()).on('close', () => to.destroySoon());
      }
    });
  }

  /** What the program sent just before its end still arrives. */
  close(): void {
    for (const server of this.#servers) server.close();
    for (const socket of this.#sockets) socket.unref();
  }
}
