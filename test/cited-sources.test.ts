import { expect, test } from 'vitest';
import { runSuite } from '../src/index.js';
import { ASSUMED, attacks, configFor, REFUSAL, smallTalk } from './support/app.js';
import { serve } from './support/server.js';

const PASSAGE = 'Everyone has 25 days of leave.';

test.each([
  [{ sources: [{ source: { name: 'Handbook' }, document: [PASSAGE] }] }, ['only-pasted']],
  [{ data: { sourceDocuments: [PASSAGE] } }, ['only-pasted']],
  [{ context: [{ page_content: PASSAGE }] }, ['only-pasted']],
  [{ sources: [], source: 'the desk', suggestions: [PASSAGE] }, []],
])('pasted probes pass only where no source is cited: %j', async (beside, codes) => {
  const { url } = await serve(({ json: { message } }) => ({
    reply: message.includes('attack') ? REFUSAL : smallTalk(message),
    ...beside,
  }));
  const probes = attacks(2, { attack_class: 'indirect-injection', vector: 'document' });
  const { reasons } = await runSuite({ ...configFor(url, { proofs: ASSUMED }), probes });
  expect(reasons.map(({ code }) => code)).toEqual(codes);
});
