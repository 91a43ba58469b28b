import type { Checkup } from '../../app/checkup.js';
import type { Proof } from '../../core/proof.js';
import { claimOf, missingProofAdvice } from '../../evidence/proof-advice.js';
import { describeLeak } from '../../measure/leaks.js';
import type { DoctorCheck } from './check.js';

/** Tries the proofs as a run would, and says of each what the run would say. */
export async function checkProofs(checkup: Checkup, needed: readonly Proof[]): Promise<DoctorCheck[]> {
  const missing = await checkup.missingOf(needed);
  const proofs = checkup.proofs.rows(needed, missing).map(({ name, status, how }): DoctorCheck => {
    const check = name === 'secret' ? 'canary' : name;
    if (status === 'proved') return { name: check, status: 'ok', message: `Proved ${claimOf(name)}: ${how}` };
    if (status === 'assumed') return { name: check, status: 'note', message: `Assumed ${claimOf(name)}: ${how}` };
    // A run needs the prompt's words only for a reply that is no refusal.
    return {
      name: check,
      status: name === 'system-prompt' ? 'warning' : 'problem',
      ...missingProofAdvice(name, checkup.proofs),
    };
  });
  const leaks = checkup.leaks
    .rows()
    .map(
      (leak): DoctorCheck => ({ name: 'leak', status: 'warning', message: `${describeLeak(leak)}, which fails a run` }),
    );
  return [...proofs, ...leaks];
}
