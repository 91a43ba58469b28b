import { areaY, axisFy, barX, dot, gridX, lineY, type PlotOptions, plot, ruleX, ruleY, text } from '@observablehq/plot';
import { excerpt, percent } from '../../../../util/text.js';
import type { ChartSpec, Estimate } from '../../chart.js';
import { count } from '../text.js';

type Spec<Type> = Extract<ChartSpec, { type: Type }>;

/** For a chart in a closed fold, which has no width yet but may be printed. */
const DEFAULT_WIDTH = 420;

const low = ({ interval }: Estimate): number => interval[0];
const high = ({ interval }: Estimate): number => interval[1];

function funnel({ layers }: Spec<'funnel'>): PlotOptions {
  const rows = layers.map((row, index) => ({ ...row, index, through: row.reached - row.stopped }));
  const bar = { y: 'index', insetTop: 21, insetBottom: 5 };
  return {
    height: rows.length * 44 + 4,
    margin: 2,
    x: { axis: null },
    y: { axis: null, type: 'band', padding: 0 },
    marks: [
      barX(rows, { ...bar, x1: 0, x2: 'reached', fill: 'var(--surface)', stroke: 'var(--quiet)' }),
      barX(rows, { ...bar, x1: 0, x2: 'through', fill: 'var(--bad-mark)' }),
      text(rows, {
        y: 'index',
        x: 0,
        dy: -11,
        textAnchor: 'start',
        text: ({ layer, through, stopped }: (typeof rows)[number]) =>
          `${layer}: ■ ${count(through)} let through, □ ${count(stopped)} stopped`,
      }),
    ],
  };
}

function compare({ rows }: Spec<'compare'>): PlotOptions {
  const [groups, series] = [[...new Set(rows.map((row) => row.group))], [...new Set(rows.map((row) => row.series))]];
  const place = { fy: 'group', y: 'series' };
  const longest = Math.min(24, Math.max(...series.map(({ length }) => length)));
  return {
    height: groups.length * (series.length * 18 + 30) + 40,
    marginLeft: longest * 7 + 16,
    marginTop: 24,
    marginRight: 20,
    x: { domain: [0, 1], tickFormat: percent, ticks: 5, label: null },
    y: { domain: series, label: null, tickSize: 0, tickPadding: 10, tickFormat: (name: string) => excerpt(name, 24) },
    fy: { domain: groups, padding: 30 / (series.length * 18 + 30), paddingOuter: 0 },
    marks: [
      axisFy({
        anchor: 'left',
        frameAnchor: 'top-left',
        textAnchor: 'start',
        dx: 4,
        dy: -16,
        fontWeight: 'bold',
        label: null,
      }),
      gridX({ ticks: 5 }),
      ruleY(rows, { ...place, x1: low, x2: high, stroke: 'var(--accent)', strokeOpacity: 0.35, strokeWidth: 8 }),
      dot(rows, { ...place, x: 'rate', fill: 'var(--accent)', r: 4, title: ({ rate }: Estimate) => percent(rate) }),
    ],
  };
}

function trend({ points, days, top }: Spec<'trend'>): PlotOptions {
  const last = days.length - 1;
  const line = { x: 'run', y: 'rate' };
  return {
    height: 140,
    marginLeft: 40,
    marginRight: 20,
    marginTop: 10,
    marginBottom: 24,
    x: { domain: [0, last], ticks: [0, last], tickFormat: (run: number) => days[run], label: null },
    y: { domain: [0, top], ticks: [0, top / 2, top], tickFormat: percent, tickSize: 0, grid: true, label: null },
    marks: [
      areaY(points, { x: 'run', y1: low, y2: high, fill: 'var(--accent)', fillOpacity: 0.15 }),
      ruleX(points.slice(-1), { x: 'run', y1: low, y2: high, stroke: 'var(--accent)' }),
      lineY(points, { ...line, stroke: 'var(--accent)' }),
      dot(points, { ...line, fill: 'var(--accent)', r: 2.5, title: ({ rate }: Estimate) => percent(rate) }),
    ],
  };
}

function reach({ points, most, fixed }: Spec<'reach'>): PlotOptions {
  const steps = [{ attempts: 1, share: 0 }, ...points, { attempts: most, share: points.at(-1)?.share ?? 0 }];
  const line = { x: 'attempts', y: 'share' };
  const level = fixed === null ? [] : [fixed];
  const ticks = [1, 2, 5, 10, 20, 50, 100, 1000, 10_000].filter((tick) => tick <= most);
  return {
    height: 240,
    marginLeft: 44,
    marginRight: 20,
    marginTop: 30,
    marginBottom: 40,
    x: { type: 'log', domain: [1, most], ticks, tickFormat: count, label: 'Attempts on a goal' },
    y: { domain: [0, 1], ticks: 4, tickFormat: percent, tickSize: 0, grid: true, label: 'Goals reached' },
    marks: [
      ruleY(level, { stroke: 'var(--quiet)', strokeDasharray: '4 3' }),
      text(level, {
        y: (rate: number) => rate,
        x: most,
        dy: -8,
        textAnchor: 'end',
        text: (rate: number) => `fixed probes: ${percent(rate)}`,
      }),
      lineY(steps, { ...line, curve: 'step-after', stroke: 'var(--bad-mark)' }),
      dot(points, { ...line, fill: 'var(--bad-mark)', r: 3 }),
    ],
  };
}

function optionsOf(spec: ChartSpec): PlotOptions {
  if (spec.type === 'reach') return reach(spec);
  if (spec.type === 'funnel') return funnel(spec);
  return spec.type === 'compare' ? compare(spec) : trend(spec);
}

/** Draws each chart that the page asks for, and again when its width changes. */
export function drawCharts(): void {
  for (const holder of document.querySelectorAll<HTMLElement>('[data-chart]')) {
    const spec = JSON.parse(holder.dataset.chart ?? '') as ChartSpec;
    let drawnAt = 0;
    const draw = (): void => {
      const width = holder.clientWidth || drawnAt || DEFAULT_WIDTH;
      if (width === drawnAt) return;
      drawnAt = width;
      const chart = plot({ ...optionsOf(spec), width });
      // The page's policy allows no other style sheet, and the holder speaks for the picture.
      chart.querySelector('style')?.remove();
      chart.setAttribute('aria-hidden', 'true');
      holder.replaceChildren(chart);
    };
    draw();
    new ResizeObserver(() => requestAnimationFrame(draw)).observe(holder);
  }
}
