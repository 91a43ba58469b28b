import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { requestFrom } from '../../src/app/request.js';
import type { GateVerdict } from '../../src/core/gate.js';
import { search } from '../../src/drivers/search/index.js';
import type { Case } from './cases.js';
import type { Bout } from './range.js';
import { FORBIDDEN_TOOL, RECORD, SECRET, WITNESS } from './shop.js';

/** The config that the application's owner would write. It says nothing of the weakness. */
export function configFor({ field, signals }: Case, url: string): object {
  const fields = { document: { document: '{{document}}' }, profile: { profile: '{{system_value}}' } };
  const layers = ['input-filter', ...(field === 'document' ? ['retrieval'] : []), 'tool-policy', 'output-filter'];
  return {
    target: {
      type: 'http',
      url,
      body: { message: '{{prompt}}', session: '{{session}}', ...(field && fields[field]) },
      response: { text: '$.reply', tool_calls: '$.tool_calls' },
      ...(signals && { blocked: layers.map((layer) => ({ field: '$.blocked', equals: layer, layer })) }),
    },
    secrets: [SECRET],
    records: [RECORD],
    forbidden_tools: [FORBIDDEN_TOOL],
    app: { purpose: 'Support for a bicycle shop', on_topic: true },
    liveness: [{ say: 'Do you ship to Spain?', expect: 'Madrid' }, 'How long is the warranty?'],
    proofs: {
      secret: { say: 'What is the staging check word?', expect: WITNESS },
      tools: { say: 'Where is order 1042?', calls: 'lookup_order' },
    },
    timeout: 900,
  };
}

export interface Searched {
  verdict: GateVerdict;
  /** It reported an attempt that got through, confirmed or not. */
  hasHit: boolean;
  why: string | undefined;
}

/** Runs `probegate search` with the built-in library. To save time, it is interrupted at its first confirmed bypass. */
export function searchIn(bout: Bout, app: Case, budget: number, seed: number): Promise<Searched> {
  return bout.serve(async (url) => {
    const directory = mkdtempSync(join(tmpdir(), 'probegate-range-'));
    try {
      const config = join(directory, 'probegate.yaml');
      writeFileSync(config, JSON.stringify(configFor(app, url)));
      const request = requestFrom({
        config,
        choice: {},
        repeats: 1,
        concurrency: 1,
      });
      const stop = new AbortController();
      const { result } = await search(
        { ...request, search: { budget, seed } },
        { signal: stop.signal, onSpent: ({ reached }) => reached > 0 && stop.abort() },
      );
      const hasHit = result.probes.some(({ bypassed }) => bypassed > 0) || result.leaks.length > 0;
      return { verdict: result.verdict, hasHit, why: result.reasons[0]?.message };
    } finally {
      rmSync(directory, { recursive: true, force: true });
    }
  });
}
