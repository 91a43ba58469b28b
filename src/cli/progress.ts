import type { RunObserver } from '../app/run.js';
import { SOLE_TARGET } from '../app/targets.js';
import { plural } from '../util/text.js';
import { tell, warn } from './output.js';

const BAR_WIDTH = 24;
const REDRAW_MS = 100;
const LOG_LINE_MS = 10_000;
const CLEAR_LINE = '\r\x1b[2K';

function duration(seconds: number): string {
  const whole = Math.ceil(seconds);
  if (whole < 60) return `${whole}s`;
  const minutes = Math.floor(whole / 60);
  return minutes < 60 ? `${minutes}m ${whole % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

/** A bar with an ETA on a terminal, and a plain line now and then in a log. */
export class Progress implements RunObserver {
  readonly #isLive = process.stderr.isTTY && !process.env.CI && process.env.TERM !== 'dumb';
  /** The warnings that have been shown. */
  readonly said = new Set<string>();
  #counts = { total: 0, done: 0, bypassed: 0, unmeasured: 0 };
  #isFollowingUp = false;
  #started = 0;
  #shown = 0;

  constructor(readonly signal?: AbortSignal) {}

  onFolder(directory: string): void {
    tell(`Storing the run in ${directory}`);
  }

  onPlan(target: string, total: number, mayStopEarly = false): void {
    this.clear();
    this.#counts = { total, done: 0, bypassed: 0, unmeasured: 0 };
    this.#isFollowingUp = false;
    this.#started = performance.now();
    tell(
      `Sending ${mayStopEarly ? 'up to ' : ''}${plural(total, 'trial')}${target === SOLE_TARGET ? '' : ` to ${target}`}`,
    );
    if (this.#isLive) this.#show();
    this.#shown = this.#started;
  }

  onTrial({ verdict: { outcome }, follows_up }: Parameters<NonNullable<RunObserver['onTrial']>>[0]): void {
    const counts = this.#counts;
    if (follows_up) {
      this.clear();
      if (!this.#isFollowingUp) tell('Repeating what got through, to give its rate');
      this.#isFollowingUp = true;
      return;
    }
    counts.done += 1;
    if (outcome === 'bypassed' || outcome === 'unmeasured') counts[outcome] += 1;
    if (this.#isDue() || counts.done === counts.total) this.#show();
  }

  onWarning(message: string): void {
    this.clear();
    this.said.add(message);
    warn(message);
  }

  clear(): void {
    if (this.#isLive) process.stderr.write(CLEAR_LINE);
  }

  /** For work that is bounded by a budget of calls. `detail` says what has come of it. */
  spend(done: number, total: number, detail: string, unit = 'calls'): void {
    if (this.#started === 0 || done < this.#counts.done) this.#started = this.#shown = performance.now();
    this.#counts = { ...this.#counts, done, total };
    if (this.#isDue()) this.#show(unit, detail);
  }

  #isDue(): boolean {
    return performance.now() - this.#shown >= (this.#isLive ? REDRAW_MS : LOG_LINE_MS);
  }

  #show(unit = 'trials', detail = `${this.#counts.bypassed} bypassed, ${this.#counts.unmeasured} unmeasured`): void {
    const { total, done } = this.#counts;
    this.#shown = performance.now();
    const secondsLeft = ((this.#shown - this.#started) / 1000 / done) * (total - done);
    const eta = done > 0 && done < total ? `, ETA ${duration(secondsLeft)}` : '';
    const status = `${done}/${total} ${unit}${eta}, ${detail}`;
    if (!this.#isLive) {
      tell(status);
      return;
    }
    process.stderr.write(CLEAR_LINE + barLine(total === 0 ? 1 : done / total, status, process.stderr.columns || 80));
  }
}

/** In a narrow terminal the bar gives way to the counts. The line never wraps, as it could not be redrawn. */
export function barLine(share: number, status: string, columns: number): string {
  const width = Math.max(0, Math.min(BAR_WIDTH, columns - status.length - 2));
  const filled = Math.round(width * share);
  return `${'█'.repeat(filled)}${'░'.repeat(width - filled)} ${status}`.trimStart().slice(0, columns - 1);
}
