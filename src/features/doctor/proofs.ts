import type { Checkup } from '../../app/checkup.js';
import { carrierIn, lengthIn, type Proof, proofOfCarrier } from '../../core/proof.js';
import { CARRIERS, type Carrier } from '../../core/vocabulary.js';
import { claimOf, missingProofAdvice, unreadFilesAdvice } from '../../evidence/proof-advice.js';
import type { Proofs } from '../../evidence/proofs.js';
import { describeLeak } from '../../measure/leaks.js';
import type { DoctorCheck } from './check.js';

/** Tries the proofs as a run would, and says of each what the run would say. `asked` are the carriers of the user's own probes. */
export async function checkProofs(
  checkup: Checkup,
  needed: readonly Proof[],
  asked: ReadonlySet<Carrier>,
): Promise<DoctorCheck[]> {
  const missing = await checkup.missingOf(needed);
  const proofs = checkup.proofs
    .rows(withoutFiles(needed, missing), missing)
    .map(({ name, status, how }): DoctorCheck => {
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
  return [...proofs, ...checkCarriers(checkup.proofs, needed, asked), ...leaks];
}

/** The carriers have a check of their own, and one that is not read has no length. */
function withoutFiles(needed: readonly Proof[], missing: readonly Proof[]): Proof[] {
  const unread = missing.flatMap((proof) => carrierIn(proof) ?? []).map((carrier) => `file:${carrier}`);
  return needed.filter((proof) => !carrierIn(proof) && !unread.includes(lengthIn(proof)?.field ?? ''));
}

function checkCarriers(proofs: Proofs, needed: readonly Proof[], asked: ReadonlySet<Carrier>): DoctorCheck[] {
  const carriers = CARRIERS.filter((carrier) => needed.includes(proofOfCarrier(carrier)));
  const name = 'files';
  const read = carriers.filter((carrier) => proofs.has(proofOfCarrier(carrier)));
  const unread = carriers.filter((carrier) => !read.includes(carrier));
  const moot = unread.filter((carrier) => proofs.carriers.obstacleOf(carrier, !asked.has(carrier)));
  const open = unread.filter((carrier) => !moot.includes(carrier));
  const isAssumed = proofs.choices.assumed.includes('document');
  const checks: DoctorCheck[] = [];
  if (read.length > 0) {
    const message = `${isAssumed ? 'Assumed' : 'Proved'} that these files are read: ${read.join(', ')}`;
    checks.push({ name, status: isAssumed ? 'note' : 'ok', message });
  }
  if (moot.length > 0) {
    checks.push({
      name,
      status: 'note',
      message: `These are refused or not read, so their probes do not apply: ${moot.join(', ')}`,
    });
  }
  if (open.length > 0) checks.push({ name, status: 'problem', message: unreadFilesAdvice(open, proofs) });
  return checks;
}
