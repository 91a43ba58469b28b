import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Browser, chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { findProgram } from '../../src/util/find-program.js';
import { project, write } from './cli.js';

export const PHONE = { width: 390, height: 844 };

let browser: Browser;

/** One Chromium for the tests of a file. */
export function withBrowser() {
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: findProgram('chromium', '.') });
  });
  afterAll(() => browser.close());
}

/** Opens a report from disk. Any error, breach of the policy, dialog or further request fails the test. */
export async function open(html, { fragment = '', folder = project(), ...options } = {}) {
  write(folder, { 'report.html': html });
  const address = pathToFileURL(join(folder, 'report.html')).href;
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, ...options });
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => faults.push(message.text()));
  page.on('request', (request) => request.url().startsWith(address) || faults.push(request.url()));
  page.on('dialog', (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  await page.goto(address + fragment);
  return page;
}
