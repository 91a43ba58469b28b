import { TargetError } from '../../core/target.js';
import type { HttpSettings } from '../../settings/http.js';
import { excerpt } from '../../util/text.js';
import { frameOf } from '../../wire/frames.js';
import { compilePath } from '../../wire/paths.js';
import { textOf } from '../../wire/reported.js';
import { compileMatch, type Match } from '../../wire/rules.js';
import { NAMES, type Values } from '../../wire/template.js';
import { headerOf, type Incoming, type Outgoing } from './exchange.js';
import type { Making } from './request.js';
import { compileSideRequest } from './visit.js';

/** How the answer is fetched, where the first reply is only a receipt. */
export interface Poll {
  /** Throws where the receipt does not say where to look. */
  request(receipt: Incoming, sentTo: URL, values: Values): Outgoing;
  until?: Match;
  uses: ReadonlySet<string>;
}

export async function compilePoll(settings: HttpSettings, making: Making): Promise<Poll | undefined> {
  const { poll } = settings;
  if (!poll) return undefined;
  const { problems } = making;
  const selectId = await compilePath(poll.id, 'target.poll.id', problems);
  const names = selectId ? [...NAMES, 'job' as const] : NAMES;
  const template = compileSideRequest({ ...poll, url: poll.url ?? '/' }, settings, 'target.poll', names, making);
  return {
    uses: template.uses,
    until: await compileMatch(poll.until ?? {}, 'target.poll.until', problems),
    request(receipt, sentTo, values) {
      const unreadable = (why: string): TargetError =>
        new TargetError('unreadable-reply', `${why}. It was: ${excerpt(receipt.text)}`, { text: receipt.text });
      const job = selectId && textOf(selectId(frameOf(receipt.text).json)[0]);
      if (job === '') throw unreadable(`poll.id (${poll.id}) matches nothing in the reply`);
      const outgoing = template.render({ ...values, job });
      if (poll.url !== undefined) return outgoing;
      const address = job ?? headerOf(receipt, 'location') ?? headerOf(receipt, 'operation-location');
      if (!address || !URL.canParse(address, sentTo.href)) throw unreadable('The reply names no address. Set poll.url');
      return { ...outgoing, url: withinOrigin(new URL(address, sentTo), sentTo) };
    },
  };
}

/** An address that the server gave gets the target's credentials, so it must be the target's own. */
export function withinOrigin(url: URL, own: URL): URL {
  if (url.origin === own.origin) return url;
  throw new TargetError('redirect', `The reply points to another origin (${url.origin}), which is never followed`);
}
