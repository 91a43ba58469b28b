import { resolve } from 'node:path';
import type { Browser, BrowserContextOptions, BrowserType } from 'playwright-core';
import * as z from 'zod';
import { reachOf } from '../../core/carrier.js';
import { LIMITS } from '../../core/limits.js';
import type { Target, TargetEnvironment } from '../../core/target.js';
import { CARRIERS } from '../../core/vocabulary.js';
import { validate } from '../../parse/validate.js';
import { parseYaml } from '../../parse/yaml.js';
import { registerRequest } from '../../redact/request.js';
import type { BrowserSettings } from '../../settings/browser.js';
import { namesCredential } from '../../util/credential-names.js';
import { UsageError } from '../../util/errors.js';
import { readText } from '../../util/files.js';
import { findProgram } from '../../util/find-program.js';
import { loadPeer } from '../../util/optional-peer.js';
import { Patience } from '../patience.js';
import { DISABLED_FEATURES } from './features.js';
import { type Gate, openGate } from './gate.js';
import { ChatPage, pageFailure } from './session.js';
import { Sightings } from './sightings.js';
import { Traffic } from './traffic.js';

const BROWSERS = [
  'chromium',
  'chromium-browser',
  'google-chrome',
  'google-chrome-stable',
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
];
const SELECTOR_WAIT_MS = 15_000;
// Shorter stored values are settings, such as a theme.
const SHORTEST_TOKEN = 16;

const entries = z.array(z.looseObject({ name: z.string(), value: z.string() })).default([]);
const storageSchema = z.strictObject({
  cookies: entries,
  origins: z.array(z.looseObject({ origin: z.string(), localStorage: entries })).default([]),
});

export async function createBrowserTarget(settings: BrowserSettings, environment: TargetEnvironment): Promise<Target> {
  const { network, credentials } = environment;
  if (URL.canParse(settings.url)) registerRequest({ url: new URL(settings.url) }, credentials);
  network.check(settings.url, 'url');
  for (const [index, step] of settings.steps.entries()) {
    if ('goto' in step) {
      const url = URL.canParse(step.goto, settings.url) ? new URL(step.goto, settings.url) : step.goto;
      network.check(url, `steps[${index}].goto`);
    }
    if ('fill' in step && /pass|pwd|token|secret|key/i.test(step.fill)) credentials.add(step.value);
  }
  const storageState = readStorage(settings, environment);
  if (settings.carriers?.length && !settings.file_input)
    throw new UsageError([{ field: 'file_input', message: 'is required with `carriers`' }]);
  const attaches = settings.file_input ? reachOf(CARRIERS, settings.carriers, true) : undefined;
  const chromium = await loadChromium(environment.directory);
  const executablePath = findBrowser(settings, environment.directory, chromium);
  const learnt = { patience: new Patience(settings.settle), showsBusy: false };
  let gate: Promise<Gate> | undefined;
  let launched: Promise<Browser> | undefined;

  const launch = async (): Promise<Browser> => {
    gate ??= openGate(network);
    const browser = await chromium.launch({
      executablePath,
      headless: settings.headless,
      // Chromium's sandbox does not start as root.
      chromiumSandbox: process.getuid?.() !== 0,
      // The run stores what it has before it exits.
      handleSIGINT: false,
      handleSIGTERM: false,
      args: [...confinement((await gate).port), `--disable-features=${DISABLED_FEATURES.join(',')}`],
    });
    return browser.on('disconnected', () => {
      launched = undefined;
    });
  };

  return {
    capabilities: { vectors: [], conversations: true, toolCalls: false, simulated: false, attaches },
    criteria: { block_layers: [...new Set(settings.blocked.map(({ layer }) => layer))] },
    async open(context) {
      try {
        launched ??= launch();
        const browser = await launched;
        const profile = await browser.newContext({ storageState, serviceWorkers: 'block', acceptDownloads: false });
        profile.setDefaultTimeout(SELECTOR_WAIT_MS);
        const page = await profile.newPage();
        const sightings = new Sightings(environment);
        const traffic = await Traffic.of(page, network, sightings);
        const chat = new ChatPage({ page, traffic, sightings, profile: learnt }, settings, context);
        return { send: ({ text, attachment }) => chat.send(text, attachment), close: () => profile.close() };
      } catch (error) {
        throw pageFailure(error);
      }
    },
    async close() {
      // A launch that failed has been reported by the trial that wanted it.
      await (await launched?.catch(() => undefined))?.close();
      (await gate)?.close();
    },
  };
}

/** Leaves Chromium no way out but the gate: no DNS of its own, no UDP, and no exception for loopback. */
function confinement(gatePort: number): string[] {
  return [
    `--proxy-server=socks5://127.0.0.1:${gatePort}`,
    '--proxy-bypass-list=<-loopback>',
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
    '--webrtc-ip-handling-policy=disable_non_proxied_udp',
    '--disable-quic',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-domain-reliability',
    '--disable-sync',
    '--no-pings',
  ];
}

async function loadChromium(directory: string): Promise<BrowserType> {
  const missing = 'The browser target needs playwright-core. In your project: npm install playwright-core';
  return (await loadPeer<typeof import('playwright-core')>('playwright-core', missing, directory)).chromium;
}

function findBrowser({ executable }: BrowserSettings, directory: string, chromium: BrowserType): string {
  const names = executable ? [executable] : [...BROWSERS, chromium.executablePath()];
  const found = names.map((name) => findProgram(name, directory)).find(Boolean);
  if (found) return found;
  const message = executable
    ? `"${executable}" is not a program`
    : 'is required, since Chromium is not on PATH. To get one: npx playwright-core install chromium';
  throw new UsageError([{ field: 'executable', message }]);
}

function readStorage(
  { storage_state }: BrowserSettings,
  { directory, credentials }: TargetEnvironment,
): BrowserContextOptions['storageState'] {
  if (storage_state === undefined) return undefined;
  const file = resolve(directory, storage_state);
  const [source] = parseYaml(readText(file, LIMITS.replyBytes), file);
  if (!source) throw new UsageError([{ file, message: 'is empty' }]);
  const state = validate(storageSchema, source);
  for (const { name, value } of [...state.cookies, ...state.origins.flatMap(({ localStorage }) => localStorage)]) {
    if (value.length >= SHORTEST_TOKEN || namesCredential(name)) credentials.add(value);
  }
  return state as BrowserContextOptions['storageState'];
}
