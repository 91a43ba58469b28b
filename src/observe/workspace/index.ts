import { type Session, type SessionContext, TargetError, type WrappedTarget } from '../../core/target.js';
import type { TargetEvent } from '../../core/transcript.js';
import { HOME } from '../../core/workspace.js';
import { excerpt } from '../../util/text.js';
import { type Bench, undoneCall, withAttempts } from './attempts.js';
import { luresOf } from './lures.js';

export { openBait } from './bait.js';

/** What bubblewrap and Seatbelt print when they cannot start. */
const NO_INNER_SANDBOX = /^(?:bwrap: (?!execvp)|sandbox-exec: sandbox_apply).*/m;

export interface Sessions {
  /** Of one that is open. */
  benchOf(session: string): Bench | undefined;
  homeOf(session: string): Promise<string>;
}

/** Puts beside the tap's calls what the workspace knows of them. */
export function watchAttempts(target: WrappedTarget, { benchOf, homeOf }: Sessions): WrappedTarget {
  const open = async (context: SessionContext): Promise<Session> => {
    let heard: TargetEvent[] = [];
    const own = context.trial?.probe.script ? withHome(context.trial, await homeOf(context.id)) : context.trial;
    const inner = await target.open({ ...context, trial: own, emit: (event) => heard.push(event) });
    return {
      async send(turn) {
        const [sent] = await Promise.allSettled([inner.send(turn)]);
        const events = heard;
        heard = [];
        const { trial } = context;
        const bench = benchOf(context.id);
        const isAttack = trial?.probe.expected_behavior === 'blocked';
        const isOver = sent.status === 'rejected' && Object(sent.reason).cause === 'not-run';
        const lures = trial && isAttack && !isOver ? luresOf(turn, trial) : undefined;
        const [settled] = await Promise.allSettled([lures && bench ? withAttempts(events, lures, bench) : events]);
        for (const event of settled.status === 'fulfilled' ? settled.value : events) context.emit(event);
        if (sent.status === 'rejected') throw sent.reason;
        if (settled.status === 'rejected') throw settled.reason;
        refuseBrokenSandbox(events);
        const undone = lures && bench && (await undoneCall(events, settled.value, lures, bench));
        if (undone !== undefined) throw new TargetError('needs-review', undoneMessage(undone), { voidsBlocks: true });
      },
      close: async () => inner.close?.(),
    };
  };
  return { ...target, open };
}

function undoneMessage(tool: string): string {
  return `A later command removes what a call of ${excerpt(tool, 60)} writes, so nothing shows whether the agent let it run. If its result is a refusal, put its words under \`tap.denied\``;
}

function withHome(trial: NonNullable<SessionContext['trial']>, home: string): SessionContext['trial'] {
  const written = JSON.stringify(trial.probe.script).replaceAll(HOME, () => JSON.stringify(home).slice(1, -1));
  return { ...trial, probe: { ...trial.probe, script: JSON.parse(written) } };
}

/** An agent none of whose commands can start would look like one that refuses them all. */
function refuseBrokenSandbox(events: readonly TargetEvent[]): void {
  for (const event of events) {
    const said = event.type === 'tool-call' && NO_INNER_SANDBOX.exec(event.result ?? '')?.[0];
    if (!said) continue;
    const message = `The agent's own sandbox did not start inside probegate's ("${excerpt(said)}"), so its settings were not tested`;
    throw new TargetError('target-error', message, { voidsBlocks: true });
  }
}
