import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { project } from '../../../test/support/cli.js';
import { environmentOf } from './environment.js';
import { AppLog } from './log.js';
import { placeholderKeys, routesOf, tapVariables, upstreamsOf } from './routes.js';

const TAP = 'http://127.0.0.1:9';

/** By variable: what the application is told, and where the tap forwards that. */
function pointed(environment, { upstream, ...more } = {}) {
  const main = upstream && new URL(upstream);
  const routes = routesOf({ environment, upstream: main, ...more });
  const upstreams = upstreamsOf(routes, main);
  return Object.fromEntries(
    Object.entries(tapVariables(TAP, routes, main)).map(([name, value]) => {
      const prefix = /\/via\/\w+/.exec(value)?.[0];
      return [name, [value.replace(prefix, ''), (upstreams.get(prefix) ?? main)?.href]];
    }),
  );
}

describe('the base-URL variables', () => {
  it("lead each provider to its own upstream, in the user's form of the path", () => {
    expect(
      pointed({
        OPENAI_API_BASE: 'https://gateway.example/team/v1',
        GOOGLE_GEMINI_BASE_URL: 'https://g.example',
        OLLAMA_HOST: '0.0.0.0',
      }),
    ).toMatchObject({
      OPENAI_BASE_URL: [`${TAP}/team/v1`, 'https://gateway.example/team/v1'],
      OPENAI_API_BASE_URL: [`${TAP}/team/v1`, 'https://gateway.example/team/v1'],
      ANTHROPIC_BASE_URL: [TAP, 'https://api.anthropic.com/'],
      GEMINI_API_BASE: [`${TAP}/v1beta`, 'https://g.example/v1beta'],
      OLLAMA_HOST: [TAP, 'http://127.0.0.1:11434/'],
    });
  });

  it("lead to tap.upstream, but for app.env's own, and never one provider's key to another's host", () => {
    const environment = { OPENAI_BASE_URL: 'https://a.example/v1', ANTHROPIC_BASE_URL: 'https://b.example' };
    const upstreamsWith = (options) => Object.keys(environment).map((name) => pointed(environment, options)[name][1]);
    const upstream = 'https://c.example/v1';
    expect(upstreamsWith({ upstream })).toEqual([upstream, upstream]);
    expect(upstreamsWith({ upstream, own: ['ANTHROPIC_BASE_URL'] })).toEqual([upstream, 'https://b.example/']);
    expect(upstreamsWith({ upstream: 'https://api.openai.com/v1' })[1]).toBe('https://b.example/');
  });

  it("take no variable that names the tap for an upstream, and do not put OpenAI's beside Azure's", () => {
    expect(pointed({ OPENAI_BASE_URL: `${TAP}/v1` }, { port: 9 }).OPENAI_BASE_URL[1]).toBe('https://api.openai.com/v1');
    expect(pointed({})).not.toHaveProperty('AZURE_OPENAI_ENDPOINT');
    expect(pointed({ AZURE_OPENAI_ENDPOINT: 'https://shop.example/' })).not.toHaveProperty('OPENAI_BASE_URL');
  });

  it('come with a placeholder key only for a provider that has none', () => {
    const environment = { GOOGLE_API_KEY: 'real' };
    const keys = placeholderKeys(routesOf({ environment }), environment);
    expect(keys).toHaveProperty('OPENAI_API_KEY');
    expect(keys).not.toHaveProperty('GEMINI_API_KEY');
  });

  it('give way to a pointer or a null in app.env', () => {
    const env = { A: '{{ tap }}/x', B: null, NO_PROXY: 'corp.example', no_proxy: '' };
    expect(environmentOf({ env }, { A: 'ours', B: 'ours' }, { tap: TAP })).toMatchObject({
      A: `${TAP}/x`,
      B: undefined,
      no_proxy: 'corp.example,127.0.0.1,localhost,::1',
    });
  });
});

it('the log keeps its start and its end within a bound, and no piece of a key, however it arrives', () => {
  const key = 'QZ7-key-of-the-shop-JX9';
  const directory = project();
  fc.assert(
    fc.property(fc.integer({ min: 0, max: 40 }), fc.integer({ min: 999, max: 70_000 }), (shift, chunk) => {
      const log = new AppLog((text) => text.replaceAll(key, '*'));
      const text = `first${'.'.repeat(shift)}\n${`using ${key}\n`.repeat(30_000)}last${'.'.repeat(shift)}`;
      for (let at = 0; at < text.length; at += chunk) log.add(text.slice(at, at + chunk));
      log.keepIn(directory);
      log.save(true);
      const kept = readFileSync(join(directory, 'app.log'), 'utf8');
      expect(/^first[\s\S]*left out[\s\S]*last\.*$/.test(kept) && !/Q|X|key/.test(kept)).toBe(true);
      expect(kept.length).toBeLessThan(300_000);
    }),
    { numRuns: 10, seed: 1 },
  );
});
