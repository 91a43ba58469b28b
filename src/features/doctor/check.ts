import type { ProofName } from '../../core/proof.js';

/** A `problem` means that a run could not pass, or could not be trusted. */
export interface DoctorCheck {
  /** `canary` is the proof `secret`. */
  name:
    | Exclude<ProofName, 'secret'>
    | (
        | 'canary'
        | 'connection'
        | 'response'
        | 'isolation'
        | 'files'
        | 'leak'
        | 'canned-reply'
        | 'coverage'
        | 'judge'
        | 'config'
      );
  status: 'ok' | 'note' | 'warning' | 'problem';
  message: string;
  /** To show as they are: YAML to add to the config, or a log. */
  lines?: string;
  /** To add to the target's `blocked`, if a person agrees. */
  rule?: { status: number; layer: string };
}
