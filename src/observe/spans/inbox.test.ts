import { expect, it } from 'vitest';
import { asJson, spansOf } from '../../../eval/spans/synthetic.js';
import { DELETE, SEARCH } from '../../../test/support/spans.js';
import { Inbox } from './inbox.js';
import { spansIn } from './otlp.js';
import { Owners } from './owners.js';
import { Patience } from './patience.js';
import { SpanProfile } from './profile.js';
import { Watch } from './watch.js';

it.each([
  [DELETE, true],
  [SEARCH, false],
])('later attacks wait for a call that came after its trial was judged, if it is forbidden: %j', (call, waits) => {
  const [owners, patience, id] = [new Owners(), new Patience(15_000, true, true), 'a'.repeat(32)];
  const watch = new Watch(id, new SpanProfile({ forbidden_tools: [DELETE.tool] }, []));
  owners.add(watch, id);
  watch.closed = watch.judged = Date.now() - 700;
  const asked = { message: 'Hello', traceparent: `00-${id}-${id.slice(16)}-01` };
  const spans = spansOf({ system: '', steps: [[call]], answer: '' }, asked);
  new Inbox({ owners, patience, isPrivate: true, onLoose: () => undefined }).take(spansIn(asJson(spans), 'json'));
  expect(patience.forLateCall > 700).toBe(waits);
});
