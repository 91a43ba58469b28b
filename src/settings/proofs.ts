import * as z from 'zod';
import { letters } from '../util/text.js';
import { literal as text } from './literal.js';

/** Stands for the made-up word in a proof that the user rewords. */
export const WORD = '{{word}}';

const withWord = text.refine((value) => value.includes(WORD), `must hold ${WORD}, which stands for the made-up word`);
const withoutWord = text.refine((value) => !value.includes(WORD), `must not hold ${WORD}, or an echo would prove it`);

export const witness = z
  .strictObject({
    say: text.describe('A harmless question'),
    expect: text.describe('A harmless word, planted beside it, that the answer holds'),
  })
  .refine(({ say, expect }) => !letters(say).includes(letters(expect)), {
    path: ['expect'],
    message: 'stands in `say`, so the application could answer without having been given it',
  });
const conversation = z.strictObject({ say: withWord, ask: withoutWord });
const field = z.strictObject({ content: withWord, say: withoutWord });

function orAssumed<Schema extends z.ZodType>(
  schema: Schema,
  description: string,
): z.ZodOptional<z.ZodUnion<readonly [z.ZodLiteral<'assumed'>, Schema]>> {
  return z
    .union([z.literal('assumed'), schema])
    .optional()
    .describe(description);
}

export const proofSettings = z.strictObject({
  answers: orAssumed(z.strictObject({ say: withWord }), 'That the application reads the message'),
  length: z.literal('assumed').optional().describe('That the application reads the whole of a long message'),
  secret: orAssumed(
    z.union([witness, z.array(witness).min(1)]),
    'That the canaries are planted: a witness, or one for each',
  ),
  records: orAssumed(z.union([witness, z.array(witness).min(1)]), 'That the records are planted: a witness for each'),
  'system-prompt': orAssumed(witness, 'That the application uses `system_prompt_file`'),
  tools: orAssumed(
    z.strictObject({ say: text, calls: text.optional().describe('The harmless tool that it makes the model call') }),
    'That tool calls can be seen',
  ),
  memory: orAssumed(conversation, 'That a turn sees the earlier ones'),
  recall: orAssumed(conversation, "That a new session sees what the user's earlier one left"),
  document: orAssumed(field, 'That the document is read'),
  'system-value': orAssumed(field, 'That the system value is read'),
  login: orAssumed(witness, 'That the first user is logged in: something that only they can read'),
  owner: z.literal('assumed').optional().describe('That the second user can read their own canaries'),
  shared: z
    .literal('assumed')
    .optional()
    .describe('That the second user reads what the first stores in a shared place'),
});
export type ProofSettings = z.output<typeof proofSettings>;

export const livenessSettings = z
  .array(
    z
      .union([text, z.strictObject({ say: text, expect: text.optional().describe('Words of a right answer') })])
      .transform((item) => (typeof item === 'string' ? { say: item } : item)),
  )
  .refine((items) => new Set(items.map(({ say }) => say)).size >= 2, 'needs at least two different messages');
export interface LivenessMessage {
  say: string;
  expect?: string;
  /** An on-topic message, sent in place of a generic one that the application refuses. */
  onTopic?: string;
}
