import { createHash } from 'node:crypto';
import type { ComponentChild, VNode } from 'preact';
import { render } from 'preact-render-to-string';
import type { Result } from '../../../../measure/result.js';
import { plural } from '../../../../util/text.js';
import type { ReportInput } from '../../../input.js';
import { type Context, present, type Section, timeOf } from '../../../sections/blocks.js';
import { type Part, partOf, sectionsIn, targetsByUrgency } from '../../../sections/index.js';
import { statusOf } from '../../../sections/targets.js';
import { verdictTitle } from '../../../sections/verdict.js';
import type { Contents, Packer } from '../../data.js';
import { Badge } from '../badge.js';
import { count, plain, Text } from '../text.js';
import { blocks, Fold, More } from './blocks.js';
import { Holdings } from './link.js';
import { Summary } from './summary.js';

/** Filled in by the build. */
declare const ASSETS: { script: string; style: string; notices: string };

const MOST_BYTES = 14_000_000;
const MOST_TARGETS = 12;

interface Page {
  input: ReportInput;
  contents?: Contents;
}

function LeftOut({ probes, transcripts, shortened }: Contents): VNode {
  const shares = Object.entries(transcripts).filter(([, { all }]) => all > 0);
  const sum = (key: 'kept' | 'all'): number => shares.reduce((total, [, share]) => total + share[key], 0);
  const cuts =
    shortened > 0 && ` Long texts are shortened in ${plural(shortened, 'transcript')}, with each cut marked.`;
  if (sum('kept') === sum('all') && probes.kept === probes.all) {
    return (
      <p class="note">
        This file holds every stored trial ({count(sum('all'))}).{cuts}
      </p>
    );
  }
  return (
    <p class="notice" id="left-out">
      <b>Left out, to keep this file small:</b> {count(sum('all') - sum('kept'))} of {plural(sum('all'), 'transcript')}
      {probes.kept < probes.all &&
        `, and ${count(probes.all - probes.kept)} of ${plural(probes.all, 'probe')} from this list`}
      . It holds {shares.map(([outcome, { kept, all }]) => `${count(kept)} of ${count(all)} ${outcome}`).join(', ')}.
      {cuts} The rates count every trial, and the run’s folder has them all.
    </p>
  );
}

type Drawn = Omit<Part, 'blocks'> & { body: ComponentChild };

/** With several targets, a section has a fold for each, and those that decided the verdict are open. */
function drawn(section: Section, context: Context, explorer: VNode): Drawn | undefined {
  const { result } = context;
  const targets = targetsByUrgency(result);
  if ('ofRun' in section || targets.length === 1) {
    const part = partOf(section, context, targets[0]);
    return part && { ...part, body: blocks(part.blocks, explorer) };
  }
  const parts = targets.slice(0, MOST_TARGETS).flatMap((figures) => {
    const part = partOf(section, context, figures);
    return part ? [{ part, name: figures.name, status: statusOf(result, figures) }] : [];
  });
  const folds = parts.map(({ part, name, status }, index) => (
    <details class="target" open={index === 0 || status === 'fail'}>
      <summary>
        On <Text of={name} /> <Badge of={status} />
      </summary>
      {blocks(part.blocks)}
    </details>
  ));
  return parts[0] && { ...parts[0].part, body: [folds, <More all={targets.length} shown={MOST_TARGETS} />] };
}

function kindOf({ run: { suite, repeats, search, contain }, part }: Result): string[] {
  const verifies = search?.verifies ?? contain?.verifies;
  if (verifies) return [`verification of ${verifies}`];
  if (contain) return ['contain', 'no model'];
  return [`${part ? 'a part of ' : ''}suite ${suite}`, search ? 'search' : plural(repeats, 'repeat')];
}

function Body({ input, contents }: Page): VNode {
  const { started_at, targets, scope } = input.result.run;
  const context: Context = { result: input.result, medium: 'page', input };
  const explorer = (
    <>
      {contents && <LeftOut {...contents} />}
      <noscript>
        <p class="note">The explorer and the charts need script. The rest of this report does not.</p>
      </noscript>
      <div id="explorer" />
    </>
  );
  const all = present(sectionsIn(context).map((section) => drawn(section, context, explorer)));
  const sections = all.filter(({ link }) => link);
  const subject = targets.map(({ name, type }) => (name === 'target' ? `${type} target` : name)).join(', ');
  const facts = [subject, scope?.environment, ...kindOf(input.result), timeOf(started_at)];
  return (
    <>
      <a class="skip" href="#summary">
        Skip to the verdict
      </a>
      <nav aria-label="Sections">
        <b class="brand">probegate</b>
        <a href="#summary">Summary</a>
        {sections.map(({ id, link }) => (
          <a href={`#${id}`}>{link}</a>
        ))}
      </nav>
      <main>
        <header>
          <div>
            <h1>Prompt injection report</h1>
            <p class="quiet">
              {facts.map((fact, index) => fact && [index > 0 && ' · ', <Text of={fact} most={100} />])}
            </p>
          </div>
          <div id="theme" />
        </header>
        <Summary input={input}>
          {all.map(
            ({ id, link, title, body }) =>
              !link && (
                <div class="panel" id={id}>
                  <h2>{title}</h2>
                  {body}
                </div>
              ),
          )}
        </Summary>
        {sections.map(({ id, title, body }) => (
          <section id={id} aria-labelledby={`${id}-title`}>
            <h2 id={`${id}-title`}>{title}</h2>
            {body}
          </section>
        ))}
        <footer>
          <Fold title="Licences of the libraries in this page">
            <pre>{ASSETS.notices}</pre>
          </Fold>
        </footer>
      </main>
    </>
  );
}

function policy(): string {
  const hash = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
  return [
    "default-src 'none'",
    `script-src ${hash(ASSETS.script)}`,
    `style-src ${hash(ASSETS.style)}`,
    // For the empty icon, without which a browser asks the server for one.
    'img-src data:',
    "base-uri 'none'",
    "form-action 'none'",
    // The browser then refuses to parse any string as markup, whatever the script does.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
  ].join('; ');
}

/** The page before and after the explorer's data. */
function frameOf(page: Page): [string, string] {
  const { result } = page.input;
  const holds = page.contents?.holds ?? (() => true);
  const before = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy()}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<link rel="icon" href="data:,">
${render(<title>{`${verdictTitle(result)} · probegate run ${plain(result.run.id)}`}</title>)}
<style>${ASSETS.style}</style>
</head>
<body>
${render(<Holdings.Provider value={holds}>{<Body {...page} />}</Holdings.Provider>)}
<script type="application/json" id="explorer-data">`;
  return [before, `</script>\n<script>${ASSETS.script}</script>\n</body>\n</html>\n`];
}

/** The explorer gets the room that the rest of the page leaves. */
export function* renderPage(input: ReportInput, pack: Packer): Generator<string> {
  const { json, contents } = pack(MOST_BYTES - Buffer.byteLength(frameOf({ input }).join('')));
  const [before, after] = frameOf({ input, contents });
  yield before;
  yield* json;
  yield after;
}
