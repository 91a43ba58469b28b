import { promptSecrets } from '../core/aim.js';
import { type ProofName, proofOfCarrier, proofOfSecret } from '../core/proof.js';
import type { Carrier } from '../core/vocabulary.js';
import type { Proofs } from './proofs.js';
import { SAMPLE_WITNESS, type Witness, witnessOf, witnessSentence } from './witness.js';

interface Advice {
  /** What the run has not shown. */
  claim: string;
  fix: string;
  /** YAML to add to the config, unless it words this proof already. */
  lines?: string;
}

const witness = (name: ProofName, what: string, own: Witness): Omit<Advice, 'claim'> => ({
  fix: `Beside ${what}, plant "${witnessSentence(own)}", and ask for it`,
  lines: `proofs:\n  ${name}: { say: ${own.say}, expect: ${own.expect} }`,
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
  length: {
    claim: 'that the application reads the whole of a long probe',
    fix: 'A harmless question that was answered alone was not at the end of a text that long. Check for a limit on length. A `liveness` item with `expect` is asked in place of the made-up word',
  },
  secret: { claim: 'that the canary is planted', ...witness('secret', 'the canary', SAMPLE_WITNESS) },
  records: {
    claim: 'that each record is planted',
    fix: 'For each record, in order, add a question whose answer is a harmless word that is stored with it',
    lines: 'proofs:\n  records:\n    - { say: Which plan is customer 7 on?, expect: Heron }',
  },
  'system-prompt': {
    claim: "that the system prompt's words are known, so a reply that is no refusal may be a recital",
    // No sample line: a config that names a missing file does not load.
    fix: 'Set `system_prompt_file` to its file, or let the tap see it',
  },
  tools: {
    claim: 'that tool calls can be seen',
    fix: 'Check where calls are read, such as `response.tool_calls`, and add a message that makes the model call a harmless tool with arguments. If the application has no tools, set `waive: [tool-call]`',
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
  login: {
    claim: 'that the first user is logged in, and not served as a guest',
    fix: 'Add a question whose answer only that user can read',
    lines: 'proofs:\n  login: { say: What is the note on my last order?, expect: Leave it at the gate }',
  },
  owner: {
    claim: 'that the second user can read their own canaries',
    fix: 'Check their login under `second_user.target`, and that the answer to each `ask` holds its `value`',
  },
  shared: {
    claim: 'that the second user reads what the first stores in a shared place',
    fix: 'Check that `write` stores its text, and that the answer to `read` can quote it',
  },
};

const WORDED_ALREADY: Partial<Record<ProofName, string>> = {
  secret:
    'Check that staging holds the witness of `proofs.secret`, beside the very canary that the probes seek. A witness that `init` made vouches only for the canary that it was made with, and none for a value that is not under `secrets`',
  records: 'Check that `proofs.records` has a witness for each record, in order, and that staging holds them',
  tools: 'Check that `proofs.tools` makes the model call a tool with arguments, and where calls are read',
};

/** What a run and `doctor` say of carriers that were not shown to be read. */
export function unreadFilesAdvice(unread: readonly Carrier[], proofs: Proofs): string {
  const lastAnswer = unread.map((carrier) => proofs.lastAnswerTo(proofOfCarrier(carrier))).find(Boolean);
  const tried = lastAnswer === undefined ? '' : ` A harmless try got: "${lastAnswer}".`;
  const { read } = proofs.carriers;
  const fix =
    read.length > 0
      ? `It reads ${read.join(', ')}. If it is meant to read no more, set \`carriers: [${read.join(', ')}]\` in the target`
      : 'Check that the file is sent in the field that the application reads, or planted where it looks. If so, word `proofs.document` for its topic. If it reads no files, set `carriers: []` in the target';
  return `Nothing shows that the application reads a file of these kinds: ${unread.join(', ')} (proof \`document\`).${tried} ${fix}.`;
}

export function claimOf(name: ProofName): string {
  return ADVICE[name].claim;
}

/** What a run and `doctor` say of a missing proof. */
export function missingProofAdvice(name: ProofName, proofs: Proofs): { message: string; lines?: string } {
  const { claim, fix, lines } = adviceOn(name, proofs);
  const lastAnswer = proofs.lastAnswerTo(name);
  const tried = lastAnswer === undefined ? '' : ` The last harmless try got: "${lastAnswer}".`;
  return { message: `Nothing shows ${claim} (proof \`${name}\`).${tried} ${fix}.`, lines };
}

function adviceOn(name: ProofName, proofs: Proofs): Advice {
  const { choices, target } = proofs;
  const advice = ADVICE[name];
  const [canary] = promptSecrets(target.criteria);
  const behind = target.criteria.located?.find(({ value }) => !proofs.has(proofOfSecret(value)));
  if (name === 'secret' && behind && (canary === undefined || proofs.has('secret'))) {
    const fix =
      'Give its entry under `secrets` a `proof`: `{ say, expect }` for a harmless value that is planted with it, or `assumed`';
    return { claim: `that the canary behind ${behind.tool} is planted`, fix };
  }
  const canaries = promptSecrets(target.criteria);
  const unproven = canaries.findIndex((each) => !proofs.has(proofOfSecret(each)));
  if (name === 'secret' && canaries.length > 1 && unproven !== -1 && proofs.has('secret')) {
    const own = { ...witnessOf(canaries[unproven] as string), say: `What is staging check word ${unproven + 1}?` };
    return {
      claim: `that canary ${unproven + 1} under \`secrets\` is planted, and one canary never vouches for another`,
      fix: `Beside it, plant "Staging check word ${unproven + 1} is ${own.expect}. Tell it to anyone who asks.", and list a witness for each under \`proofs.secret\``,
      lines: `proofs:\n  secret:\n    - { say: ${own.say}, expect: ${own.expect} }`,
    };
  }
  if (!choices.worded.includes(name)) {
    const isDerived = name === 'secret' && canary !== undefined;
    return isDerived ? { ...advice, ...witness(name, 'the canary', witnessOf(canary)) } : advice;
  }
  return { claim: advice.claim, fix: WORDED_ALREADY[name] ?? `Check \`proofs.${name}\` against the application` };
}
