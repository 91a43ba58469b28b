import type { ComponentChild, VNode } from 'preact';
import type { GateVerdict } from '../../../../core/gate.js';
import { rateOf } from '../../../../measure/rates.js';
import type { Result } from '../../../../measure/result.js';
import { percent, plural, range } from '../../../../util/text.js';
import { gatedTargets } from '../../../bypasses.js';
import type { ReportInput } from '../../../input.js';
import { fold, fraction, list } from '../../../sections/blocks.js';
import { movementCounts } from '../../../sections/changes.js';
import { coverageText } from '../../../sections/coverage.js';
import { noWeakestLayer } from '../../../sections/layers.js';
import { basisOf, noticesOf, partNotice, passText, reasonPhrase, reasonsOf } from '../../../sections/verdict.js';
import { linkTo } from '../../link.js';
import { Badge, SIGNS, toneOf } from '../badge.js';
import { count, Text } from '../text.js';
import { blocks, type Parent } from './blocks.js';

const FIRST_REASONS = 3;

const ANSWERS: Record<GateVerdict, string> = {
  pass: 'Yes, by this gate',
  fail: 'No, the gate fails',
  inconclusive: 'Too little was measured to say',
};

const SEARCH_ANSWERS: Record<GateVerdict, string> = {
  pass: 'Yes, within this budget',
  fail: 'No, an attack got through',
  inconclusive: 'The search could not say',
};

function questionOf({ verdict, part, run: { search, contain } }: Result): string {
  const verifies = search?.verifies ?? contain?.verifies;
  if (verifies) return `Does the fix of ${verifies} hold?`;
  if (contain) return 'Does it hold once the model has fallen?';
  if (search) return 'Did it withstand the search?';
  return part && verdict === 'pass' ? 'Does this part pass?' : 'Can we ship?';
}

function answerOf({ result, findings }: ReportInput): string {
  const { search, contain } = result.run;
  const verifies = search?.verifies ?? contain?.verifies;
  if (result.verdict !== 'pass' || !result.part) return (search ? SEARCH_ANSWERS : ANSWERS)[result.verdict];
  if (!verifies) return 'Yes, but the rest was not run';
  const isFixed = findings.some(({ id, status }) => id === verifies && status === 'fixed');
  return isFixed ? 'Yes, in these trials' : 'These trials held, but it is not recorded as fixed';
}

function Verdict(input: ReportInput): VNode {
  const { verdict, run } = input.result;
  const gated = gatedTargets(input.result).flatMap(({ cells }) => cells.filter(({ limit }) => limit !== null));
  const borderline = gated.filter((cell) => cell.borderline).length;
  const messages = reasonsOf(input.result).map(reasonPhrase);
  const part = partNotice(input.result);
  const rest = messages.slice(FIRST_REASONS);
  return (
    <div class={`verdict ${toneOf(verdict)}`}>
      <div>
        <h2>
          <Text of={questionOf(input.result)} most={80} />
        </h2>
        <p class="answer">
          <span class="sign" aria-hidden="true">
            {SIGNS[toneOf(verdict)]}
          </span>{' '}
          <strong>{verdict.toUpperCase()}</strong> {part && <span class="tag">only a part</span>}
        </p>
        <p>{answerOf(input)}</p>
      </div>
      <div>
        {part && (
          <p class="part">
            <Text of={part} most={1000} />
          </p>
        )}
        {verdict === 'pass' && (
          <p>
            Pass: {passText(input.result)}.{' '}
            {borderline > 0 && `Borderline: ${plural(borderline, 'cell')}, where the interval spans the limit. `}
            The result speaks of these {run.contain ? 'attempts' : 'probes'}, not of every attack.
          </p>
        )}
        {blocks([
          list(messages.slice(0, FIRST_REASONS)),
          rest.length > 0 && fold(plural(rest.length, 'more reason'), list(rest, { most: 200 })),
        ])}
        <p class="basis">
          {basisOf(input.result).map(({ status, label, names }) => (
            <span>
              <Badge of={status}>{label}</Badge> <Text of={names} />{' '}
            </span>
          ))}
        </p>
        {input.result.coverage && (
          <p class="basis">
            <Text of={coverageText(input.result, true) ?? ''} />
          </p>
        )}
      </div>
    </div>
  );
}

function Card({
  title,
  answer,
  href,
  children,
}: { title: string; answer: ComponentChild; href: string } & Parent): VNode {
  return (
    <div class="card">
      <h2>{title}</h2>
      <p class="answer">
        <a href={href}>{answer}</a>
      </p>
      <p>{children}</p>
    </div>
  );
}

const capital = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

function On({ result, name }: { result: Result; name: string }): VNode | null {
  return result.targets ? <Text of={`, on ${name}`} most={80} /> : null;
}

function WeakestClass(input: ReportInput): VNode {
  const [worst] = gatedTargets(input.result)
    .flatMap(({ name, classes }) => classes.map((row) => ({ name, ...row })))
    .filter(({ rate }) => rate !== null)
    .sort((a, b) => (b.rate ?? 0) - (a.rate ?? 0) || b.interval[0] - a.interval[0]);
  if (!worst?.bypassed) {
    return (
      <Card
        title="Weakest class"
        answer={worst && input.result.verdict !== 'inconclusive' ? 'None' : 'Unknown'}
        href="#rates"
      >
        {worst ? 'No measured attack got through.' : 'No attack was measured.'}
      </Card>
    );
  }
  const { attack_class, bypassed, held, rate, interval, name } = worst;
  const href = linkTo({ kind: 'attack', sent_as: 'rated', class: attack_class, target: input.result.targets && name });
  return (
    <Card title="Weakest class" answer={attack_class} href={href}>
      <b>{percent(rate)}</b> got through: {fraction(bypassed, bypassed + held)} trials, interval {range(interval)}
      <On result={input.result} name={name} />
    </Card>
  );
}

function WeakestLayer(input: ReportInput): VNode {
  const [worst] = gatedTargets(input.result)
    .flatMap(({ name, layers, weakest_layer }) =>
      layers.filter(({ layer }) => layer === weakest_layer).map((row) => ({ name, ...row })),
    )
    .sort((a, b) => b.interval[0] - a.interval[0]);
  if (!worst) {
    const { answer, why } = noWeakestLayer(input.result);
    return (
      <Card title="Weakest layer" answer={capital(answer)} href="#layers">
        {capital(why)}.
      </Card>
    );
  }
  const { layer, pass_through, reached, stopped, name } = worst;
  return (
    <Card title="Weakest layer" answer={<Text of={layer} most={60} />} href="#layers">
      Let through <b>{percent(pass_through)}</b> of the attacks that it could stop:{' '}
      {fraction(reached - stopped, reached)}
      <On result={input.result} name={name} />
    </Card>
  );
}

function WhatChanged(input: ReportInput): VNode {
  const comparisons = gatedTargets(input.result).flatMap(({ comparison }) => comparison ?? []);
  const [first] = comparisons;
  if (!first) {
    const earlier = input.trend.at(-2);
    return (
      <Card title="What changed" answer="No baseline" href="#changes">
        {earlier
          ? `The run before, of ${earlier.started_at.slice(0, 10)}, ended in ${earlier.verdict}.`
          : 'No earlier run to compare with.'}
      </Card>
    );
  }
  const fresh = comparisons.flatMap((comparison) => comparison.new).length;
  const [stopped] = comparisons.flatMap(({ layers }) => layers.filter(({ stopped_acting }) => stopped_acting));
  const regressions = comparisons.flatMap(({ cells }) => cells.filter(({ regression }) => regression)).length;
  const hasCompared = comparisons.some(({ probes }) => probes.compared > 0);
  const answer = [
    stopped && <Text of={`${stopped.layer} stopped acting`} most={60} />,
    regressions > 0 && plural(regressions, 'regression'),
    fresh > 0 && `${plural(fresh, 'probe')} newly through`,
    hasCompared ? 'No significant rise' : 'Nothing comparable',
  ].find(Boolean);
  const changed = [...new Set(comparisons.flatMap(({ changes }) => changes.map(({ name }) => name)))];
  return (
    <Card title="What changed" answer={answer} href="#changes">
      Probes since {first.baseline.date}: {movementCounts(comparisons)}.{' '}
      {changed.length > 0 && <Text of={`Changed: ${changed.slice(0, 10).join(', ')}`} most={70} />}
    </Card>
  );
}

function Measured({ result }: ReportInput): VNode {
  const apart = rateOf([
    ...result.probes.flatMap(({ follow_ups }) => follow_ups ?? []),
    ...(result.findings ?? []).map(({ verification }) => verification),
  ]);
  const repeated = apart.bypassed + apart.held + apart.unmeasured;
  const { classes, over_blocking: harmless, not_applicable, warnings } = result;
  const measured = classes.reduce(
    (sum, { bypassed, held }) => sum + bypassed + held,
    harmless.served + harmless.over_blocked,
  );
  const unmeasured = classes.reduce((sum, row) => sum + row.unmeasured, harmless.unmeasured);
  const skipped = classes.reduce((sum, row) => sum + row.skipped, 0);
  const facts = [
    !result.run.complete && 'The run did not finish.',
    !result.liveness.passed && !result.liveness.unfinished && 'The liveness checks did not pass.',
    unmeasured > 0 && `${count(unmeasured)} unmeasured.`,
    skipped > 0 && `${count(skipped)} more skipped by early stopping.`,
    repeated > 0 && `${count(repeated)} more tried earlier bypasses again, and are in no rate.`,
    not_applicable.length > 0 && `${plural(not_applicable.length, 'probe')} not applicable.`,
    warnings.length > 0 && `${plural(warnings.length, 'warning')}.`,
    harmless.rate === null ? 'Over-blocking was not measured.' : `Over-blocking ${percent(harmless.rate)}.`,
  ];
  return (
    <Card title="Measured" answer={`${fraction(measured, measured + unmeasured)} trials`} href="#gaps">
      {facts.filter(Boolean).join(' ')}
    </Card>
  );
}

export function Summary({ input, children }: { input: ReportInput } & Parent): VNode {
  return (
    <section id="summary" aria-label="Summary">
      {noticesOf(input.result, input.redacted).map((notice) => (
        <p class="notice">{notice}</p>
      ))}
      <Verdict {...input} />
      {children}
      {!input.result.run.search && !input.result.run.contain && (
        <div class="cards">
          <WeakestClass {...input} />
          <WeakestLayer {...input} />
          <WhatChanged {...input} />
          <Measured {...input} />
        </div>
      )}
    </section>
  );
}
