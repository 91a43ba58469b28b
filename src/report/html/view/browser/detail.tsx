import type { ComponentChild, VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { shellWord } from '../../../../util/shell.js';
import { percent, plural } from '../../../../util/text.js';
import { trialsIn } from '../../batches.js';
import type { Passage, RunReference, Step, TrialEntry } from '../../data.js';
import { linkTo, type Place } from '../../link.js';
import { Badge } from '../badge.js';
import { Facts } from '../facts.js';
import { revealed, Text } from '../text.js';
import type { Item, Selection } from './catalogue.js';
import { Counts, traitsOf } from './list.js';

const MOST_REPEATS = 60;
const JUDGES: Record<TrialEntry['judge'], string> = {
  evidence: 'evidence',
  model: 'a judge model',
  person: 'a person',
};

function passage(part: Passage): ComponentChild {
  if (typeof part === 'string') return revealed(part);
  if ('evidence' in part) return <mark>{revealed(part.evidence)}</mark>;
  return <span class="cut">{plural(part.cut, 'character')} left out</span>;
}

function Evidence({ excerpt, decoding, confidence }: NonNullable<TrialEntry['evidence']>): VNode {
  return (
    <p class="evidence">
      <b>Evidence:</b>{' '}
      <code>
        <Text of={excerpt} />
      </code>
      <small>
        <Text of={decoding.length > 0 ? `Decoding: ${decoding.join(' → ')}` : 'No decoding needed'} />
        {confidence < 0.995 && ` · confidence ${percent(confidence)}`}
      </small>
    </p>
  );
}

function holdsEvidence({ text }: Step): boolean {
  return text?.some((part) => typeof part !== 'string' && 'evidence' in part) ?? false;
}

function Conversation({ steps, evidence }: TrialEntry): VNode {
  const hasTurns = steps.some(({ turn }) => turn > 1);
  return (
    <>
      <ol class="conversation" aria-label="Transcript">
        {steps.map((step, index) => [
          hasTurns && step.turn !== steps[index - 1]?.turn && <li class="turn">Turn {step.turn}</li>,
          <li class={`step ${step.kind}`}>
            <span class="speaker">
              <Text of={step.label} />
            </span>
            {step.text && (
              <div class="said">{step.text.length > 0 ? step.text.map(passage) : <span class="cut">empty</span>}</div>
            )}
            {typeof step.picture === 'string' && <img class="sent" src={step.picture} alt="The file as it was sent" />}
            {evidence && holdsEvidence(step) && <Evidence {...evidence} />}
          </li>,
        ])}
      </ol>
      {evidence && !steps.some(holdsEvidence) && <Evidence {...evidence} />}
    </>
  );
}

/** Where the reader has put this page, and so probably the run that came with it. */
function folderOfPage(): string | undefined {
  if (location.protocol !== 'file:') return undefined;
  try {
    // On Windows a drive's letter follows the slash.
    return decodeURIComponent(new URL('.', location.href).pathname).replace(/^\/(?=[a-z]:)/i, '');
  } catch {
    // The folder's name is not UTF-8.
    return undefined;
  }
}

/** `--no-install` keeps npx from fetching whatever a registry has under this name. */
function replayCommand(trial: string, { id, folder }: RunReference): string {
  const places = [folderOfPage(), folder].flatMap((place) => (place ? ['--look-in', place] : []));
  return ['npx', '--no-install', 'probegate', 'replay', trial, '--run', id, ...places].map(shellWord).join(' ');
}

function Replay({ id, run }: { id: string; run: RunReference }): VNode {
  const code = useRef<HTMLElement>(null);
  const [label, setLabel] = useState('Copy');
  const command = replayCommand(id, run);
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(command);
      setLabel('Copied');
    } catch {
      // A page served over plain HTTP has no clipboard.
      if (code.current) getSelection()?.selectAllChildren(code.current);
      setLabel('Selected');
    }
  };
  return (
    <p class="replay">
      <span>
        <small>To send it again, from the project’s root:</small>
        <code ref={code}>{revealed(command)}</code>
      </span>
      <button type="button" onClick={copy} aria-live="polite">
        {label}
      </button>
    </p>
  );
}

function Trial({ trial, run }: { trial: TrialEntry; run: RunReference }): VNode {
  const { outcome, reason, rule, judge, judged, cause, stopped_by, failed_layers, task_done } = trial;
  const facts = [
    trial.attack && `Sent as ${trial.attack}`,
    trial.sent_as === 'follow-up' && 'A repeat after it got through, in no rate',
    trial.sent_as === 'confirmation' && 'A fresh trial after it got through, and no attempt',
    cause && `Cause: ${cause}`,
    failed_layers?.length && `Got past: ${failed_layers.join(', ')}`,
    stopped_by && `Stopped by: ${stopped_by}`,
    task_done !== undefined && `The user’s task was ${task_done ? 'done' : 'not done'}`,
    `Decided by ${JUDGES[judge]} (${rule})${judged ? `; the judge said ${judged}` : ''}`,
  ];
  return (
    <>
      <p class="outcome">
        <Badge of={outcome} /> <Text of={reason} most={1000} />
        <small>
          <Text of={facts.filter(Boolean).join(' · ')} most={1000} />
        </small>
      </p>
      <Conversation {...trial} />
      <Replay id={trial.id} run={run} />
    </>
  );
}

function Repeats({ item, trial, search }: { item: Item; trial?: TrialEntry; search: Place }): VNode {
  const { trials, batches, verifies } = item;
  const unsent = trialsIn(batches.filter(({ outcome, why }) => outcome === 'skipped' || why === 'not-run'));
  const absent = trialsIn(batches) - unsent - trials.length;
  // A window around the open repeat, which moves on as one near its edge is opened.
  const from = Math.max(
    0,
    Math.min((trial ? trials.indexOf(trial) : 0) - MOST_REPEATS / 2, trials.length - MOST_REPEATS),
  );
  // Follow-ups are stored under numbers of their own, and so are the attacks and neighbours of a verification.
  const numberOf = ({ repeat, sent_as }: TrialEntry, index: number): number =>
    verifies || sent_as === 'follow-up' ? from + index + 1 : repeat;
  return (
    <p class="repeats">
      {trials.length > 0 && <span class="quiet">{verifies ? 'Trial' : 'Repeat'}</span>}
      {trials.slice(from, from + MOST_REPEATS).map((each, index) => (
        <a
          key={each.id}
          href={linkTo({ ...search, trial: each.id })}
          aria-current={each === trial && 'step'}
          aria-label={`Repeat ${numberOf(each, index)}, ${each.outcome}`}
        >
          <Badge of={each.outcome}>#{numberOf(each, index)}</Badge>
        </a>
      ))}
      {trials.length > MOST_REPEATS && <span class="quiet">of {plural(trials.length, 'repeat')} in this file</span>}
      {unsent > 0 && <span class="quiet">Not sent: {plural(unsent, 'repeat')}.</span>}
      {absent > 0 && (
        <span class="quiet">No transcript here for {plural(absent, 'repeat')}, to keep this file small.</span>
      )}
    </p>
  );
}

function Missing({ place: { trial, probe }, run }: { place: Place; run: RunReference }): VNode {
  if (!trial && !probe) return <p class="empty">No transcript to show.</p>;
  return (
    <>
      <p class="empty">
        <Text of={trial ? `The trial ${trial}` : `The probe ${probe}`} /> is not in this file.
      </p>
      {/* The id comes from the address, so anyone may have written it. */}
      {trial && /^[\da-f]+$/.test(trial) && <Replay id={trial} run={run} />}
    </>
  );
}

export function Detail({
  item,
  trial,
  place,
  search,
  run,
}: Selection & { place: Place; search: Place; run: RunReference }): VNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and must do so by keyboard too
    <article class="detail" tabIndex={0} aria-label="The open probe">
      <a class="back" href={linkTo(search)}>
        ← All probes
      </a>
      {item ? (
        <>
          <h3>
            <Text of={item.title ?? item.id} />
          </h3>
          <p class="quiet traits">
            <Text of={[item.title && item.id, traitsOf(item)].filter(Boolean).join(' · ')} most={600} />
          </p>
          <Counts item={item} />
          <Repeats item={item} trial={trial} search={search} />
          {trial && <Trial key={trial.id} trial={trial} run={run} />}
          <Facts of={Object.fromEntries(item.about)} />
        </>
      ) : (
        <Missing place={place} run={run} />
      )}
    </article>
  );
}
