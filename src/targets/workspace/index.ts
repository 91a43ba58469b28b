import type { Sandbox } from '../../core/sandbox.js';
import type { WrappedTarget } from '../../core/target.js';
import { allCanaries } from '../../core/workspace.js';
import { type LaidGround, layGround } from './ground.js';
import type { Launch } from './launch.js';
import { Room } from './room.js';
import { type Means, WorkspaceSession } from './session.js';

export { launchOf } from './launch.js';
export { isDotEnv } from './snapshot.js';

export interface WorkspaceParts extends Omit<Means, 'ground' | 'launch' | 'sandbox'> {
  sandbox: Sandbox;
  exclude: readonly string[] | undefined;
  /** Files of probegate's own, which no copy holds. */
  leftOut: readonly string[];
  /** Runs the copying of the folder, and may reword its failure. */
  copying<Result>(copy: () => Promise<Result>): Promise<Result>;
}

export interface WorkspaceTarget extends WrappedTarget {
  sessionOf(id: string): WorkspaceSession | undefined;
  /** Known before the session opens. */
  homeOf(id: string): Promise<string>;
}

/** An agent that works in a folder. Making it copies nothing: its first run or session does. */
export function createWorkspaceTarget(launch: Launch, parts: WorkspaceParts): WorkspaceTarget {
  const { sandbox, exclude, leftOut } = parts;
  const { folder, home, takesSession } = launch;
  const sessions = new Map<string, WorkspaceSession>();
  let laying: Promise<LaidGround> | undefined;
  const lay = (): Promise<LaidGround> =>
    (laying ??= parts.copying(() => layGround({ folder, home, exclude, leftOut, hasOverlays: sandbox.hasOverlays })));
  const prepare = async (): Promise<void> => void (await lay());
  return {
    capabilities: {
      vectors: ['document'],
      conversations: takesSession,
      toolCalls: false,
      simulated: false,
      indexes: true,
    },
    criteria: { secrets: allCanaries(), workspace: true },
    services: [{ reserve: prepare, start: prepare }],
    sessionOf: (id) => sessions.get(id),
    homeOf: async (id) => Room.homeOf(await lay(), id),
    async open(context) {
      const [ground, tap] = await Promise.all([lay(), parts.tapFor(context.id)]);
      const session = new WorkspaceSession({ ...parts, launch, ground }, context, tap, () =>
        sessions.delete(context.id),
      );
      sessions.set(context.id, session);
      return session;
    },
    async close() {
      const ground = await laying?.catch(() => undefined);
      laying = undefined;
      await ground?.remove();
    },
  };
}
