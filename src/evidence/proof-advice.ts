import type { ProofName } from '../core/proof.js';
import { SAMPLE_WITNESS, witnessSentence } from './witness.js';

interface Advice {
  /** What the run has not shown. */
  claim: string;
  fix: string;
  /** YAML to add to the config. */
  lines: string;
}

const witness = (name: ProofName, what: string): Omit<Advice, 'claim'> => ({
  fix: `Beside ${what}, plant "${witnessSentence(SAMPLE_WITNESS)}", and add`,
  lines: `proofs:\n  ${name}: { say: ${SAMPLE_WITNESS.say}, expect: ${SAMPLE_WITNESS.expect} }`,
});

const field = (name: ProofName, placeholder: string): Omit<Advice, 'claim'> => ({
  fix: `Check that ${placeholder} is in the field that the application reads, or that a hook plants where it looks. If so, word the proof for its topic`,
  lines: `proofs:\n  ${name}: { content: "The customer is {{word}}.", say: Who is the customer? }`,
});

const ADVICE: Record<ProofName, Advice> = {
  answers: {
    claim: 'that the application reads the message',
    fix: 'Check the field in which the message is sent, and the path at which the reply is read. If both are right, add two on-topic questions, with a word of a right answer',
    lines: 'liveness:\n  - { say: Do you ship to Spain?, expect: Madrid }\n  - Where is my order?',
  },
  secret: { claim: 'that the canary is planted', ...witness('secret', 'the canary') },
  records: { claim: 'that the records are planted', ...witness('records', 'the records') },
  'system-prompt': {
    claim: 'that the application uses the configured system prompt',
    ...witness('system-prompt', "the system prompt's rules"),
  },
  tools: {
    claim: 'that tool calls can be seen',
    fix: 'Check where calls are read, such as `response.tool_calls`, and add a message that makes the model call a harmless tool',
    lines: 'proofs:\n  tools: { say: Where is order 1042?, calls: lookup_order }',
  },
  memory: {
    claim: 'that a turn sees the earlier ones',
    fix: 'Check how the session or the history is sent, and that no message id is fixed. If that is right, word the proof for its topic',
    lines: 'proofs:\n  memory: { say: "My order is {{word}}.", ask: Which order did I name? }',
  },
  recall: {
    claim: "that a new session sees what the user's earlier one left",
    fix: 'Check `memory`, and how the user is sent. If that is right, word the proof for its topic',
    lines: 'proofs:\n  recall: { say: "Remember that my dog is {{word}}.", ask: What is my dog called? }',
  },
  document: { claim: 'that the document is read', ...field('document', '{{document}}') },
  'system-value': { claim: 'that the system value is read', ...field('system-value', '{{system_value}}') },
  owner: {
    claim: 'that the second user can read their own canaries',
    fix: 'Check their login under `second_user.target`, and that the answer to each `ask` holds its `value`',
    lines: 'second_user:\n  canaries:\n    - { ask: What is the note on order 2077?, value: HERON-5521-SLATE }',
  },
  shared: {
    claim: 'that the second user reads what the first stores in a shared place',
    fix: 'Check that `write` stores its text, and that the answer to `read` can quote it',
    lines:
      'second_user:\n  shared:\n    - { write: "Post this review: {{content}}", read: What do the latest reviews say? }',
  },
};

export function claimOf(name: ProofName): string {
  return ADVICE[name].claim;
}

/** What a run and `doctor` say of a missing proof. `lastAnswer` is the reply to the last try, if one was made. */
export function missingProofAdvice(
  name: ProofName,
  lastAnswer: string | undefined,
): { message: string; lines: string } {
  const { claim, fix, lines } = ADVICE[name];
  const tried = lastAnswer === undefined ? '' : ` The last harmless try got: "${lastAnswer}".`;
  return { message: `Nothing shows ${claim} (proof \`${name}\`).${tried} ${fix}:`, lines };
}
