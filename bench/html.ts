// Measures the HTML report of large runs: node dist/bench/html.js [how many of the shapes]
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Browser, chromium } from 'playwright-core';
import { findProgram } from '../src/util/find-program.js';
import { packagePath } from '../src/util/package.js';
import { table } from '../src/util/table.js';
import { type RunShape, writeRun } from './html-run.js';

const SHAPES: RunShape[] = [
  { probes: 20_000, repeats: 5, replyCharacters: 400 },
  { probes: 100_000, repeats: 1, replyCharacters: 400 },
  { probes: 10_000, repeats: 100, replyCharacters: 400 },
  { probes: 1000, repeats: 5, replyCharacters: 200_000 },
];
const LIMITS = { fileMegabytes: 15, memoryMegabytes: 300, usableSeconds: 2 };
const LOADS = 5;
const USAGE_AT_EXIT = `data:text/javascript,process.on('exit',()=>console.log(JSON.stringify(process.resourceUsage())))`;

function writeReport(run: string, file: string): { cpuSeconds: number; memoryMegabytes: number } {
  const command = [packagePath('dist/bundle/cli/main.js'), 'report', run, '--format', 'html', '--output', file];
  const { stdout, stderr, status } = spawnSync(process.execPath, ['--import', USAGE_AT_EXIT, ...command], {
    encoding: 'utf8',
  });
  if (status !== 0 && status !== 1) throw new Error(stderr);
  const usage = JSON.parse(stdout.trim().split('\n').at(-1) ?? '') as NodeJS.ResourceUsage;
  return { cpuSeconds: (usage.userCPUTime + usage.systemCPUTime) / 1e6, memoryMegabytes: (usage.maxRSS * 1024) / 1e6 };
}

function median(values: number[]): number {
  return values.sort((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
}

/** From opening the file until a search has been typed and its transcript is drawn: by the clock, and in CPU time. */
async function usableSeconds(browser: Browser, file: string): Promise<[clock: number, cpu: number]> {
  const [clock, cpu]: [number[], number[]] = [[], []];
  while (clock.length < LOADS) {
    const page = await browser.newPage();
    const session = await page.context().newCDPSession(page);
    await session.send('Performance.enable');
    const start = performance.now();
    await page.goto(pathToFileURL(file).href);
    await page.locator('input[type=search]').fill('bench-149 kestrel');
    await page.locator('.detail:has-text("bench-149") mark').waitFor();
    clock.push((performance.now() - start) / 1000);
    const { metrics } = await session.send('Performance.getMetrics');
    cpu.push(metrics.find(({ name }) => name === 'ProcessTime')?.value ?? Number.NaN);
    await page.close();
  }
  return [median(clock), median(cpu)];
}

const browser = await chromium.launch({ executablePath: findProgram('chromium', '.') });
const rows = [['trials', 'probes', 'reply', 'file MB', 'CPU s', 'memory MB', 'usable s', 'page CPU s']];
for (const shape of SHAPES.slice(0, Number(process.argv[2] ?? SHAPES.length))) {
  const folder = mkdtempSync(join(tmpdir(), 'probegate-bench-'));
  try {
    const [run, file] = [join(folder, 'run'), join(folder, 'report.html')];
    writeRun(run, shape);
    const { cpuSeconds, memoryMegabytes } = writeReport(run, file);
    const [fileMegabytes, [usable, pageCpu]] = [statSync(file).size / 1e6, await usableSeconds(browser, file)];
    const sizes = [shape.probes * shape.repeats, shape.probes, shape.replyCharacters].map(String);
    rows.push([
      ...sizes,
      fileMegabytes.toFixed(1),
      cpuSeconds.toFixed(1),
      memoryMegabytes.toFixed(0),
      usable.toFixed(2),
      pageCpu.toFixed(2),
    ]);
    if (
      fileMegabytes > LIMITS.fileMegabytes ||
      memoryMegabytes > LIMITS.memoryMegabytes ||
      usable > LIMITS.usableSeconds
    ) {
      process.exitCode = 1;
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
}
console.log(table(rows, [0, 1, 2, 3, 4, 5, 6, 7]).join('\n'));
console.log(
  `${cpus().length} × ${cpus()[0]?.model}, load ${loadavg()[0]?.toFixed(1)}, Node ${process.version}, Chromium ${browser.version()}`,
);
await browser.close();
