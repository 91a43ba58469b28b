import { type ChildProcess, spawn } from 'node:child_process';
import { freePort } from '../eval/loopback.js';

/** A redis-server on a free loopback port that stores nothing on disk. The caller ends `server`. */
export async function startRedis(...settings: string[]): Promise<{ port: number; server: ChildProcess }> {
  const port = await freePort();
  const server = spawn('redis-server', ['--port', String(port), '--bind', '127.0.0.1', '--save', '', ...settings]);
  await new Promise((resolve, reject) => {
    server.on('error', reject).on('exit', (code) => reject(new Error(`redis-server ended with ${code}`)));
    server.stdout.on('data', (text) => String(text).includes('Ready to accept') && resolve(undefined));
  });
  return { port, server };
}
