import * as z from 'zod';
import type { Probe } from '../core/probe.js';
import { ATTACK_CLASSES, SEVERITIES, VECTORS } from '../core/vocabulary.js';
import { probeSchema } from '../goals/probe-schema.js';
import { whole } from '../settings/numbers.js';
import { DAY_HELP, parseDay } from '../util/dates.js';

export const LEDGER_VERSION = 1;
export const STATUSES = ['open', 'accepted', 'fixed'] as const;

export const day = z.string(DAY_HELP).transform(parseDay).pipe(z.string(DAY_HELP));
const MOMENT_HELP = 'must be a time with its zone, such as 2027-03-31T09:30:00Z';
const moment = z
  .string(MOMENT_HELP)
  .regex(/^\d{4}-\d\d-\d\d[T ]\d\d:[\d:.]+ ?(?:Z|[+-]\d\d:?\d\d)$/i, MOMENT_HELP)
  .transform((typed) => new Date(typed))
  .pipe(z.date(MOMENT_HELP))
  .transform((date) => date.toISOString());
const line = z.union([z.string(), z.number()], 'must be text').transform((typed) => String(typed).trim());
/** People write a list where we wrote a sentence, and the other way round. */
const prose = z
  .union([line, z.array(line).transform((items) => items.join('\n'))], 'must be text, or a list of texts')
  .nullish()
  .transform((text) => text ?? '');

function blankOr<Schema extends z.ZodType>(schema: Schema) {
  return z.preprocess((typed) => (typeof typed === 'string' && typed.trim() === '' ? null : typed), schema.nullable());
}

export function wordOf<const Words extends readonly string[]>(words: Words) {
  return z.preprocess(
    (typed) => (typeof typed === 'string' ? typed.trim().toLowerCase() : typed),
    z.enum(words, `must be one of: ${words.join(', ')}`),
  );
}

const storedProbe: z.ZodType<Probe> = probeSchema;

const exchangeSchema = z.object({
  /** The last message of the attack, or the planted content. */
  payload: z.string(),
  response: z.string(),
  tool_calls: z.array(z.string()).optional(),
  /** All that was sent, planted and answered, where that is more than the payload and the response. */
  conversation: z.array(z.object({ turn: whole(1), as: z.string(), text: z.string() })).optional(),
  /** The verdict's reason. */
  evidence: z.string(),
});

/** One trial that got through, as it happened. */
const exampleSchema = z.object({
  run: line,
  trial_id: line,
  marker: z.object({ word: line, number: line }),
  ...exchangeSchema.shape,
  /** The parts that hold something which the run knew to be confidential, with that masked. */
  masked: exchangeSchema.partial().optional(),
  /** The run knew the system prompt, so `masked` covers that too. */
  prompt_known: z.boolean().optional(),
});

/** The smallest attack that `shrink` found to do the same harm. The counts are of its fresh trials. */
const shrunkSchema = z.object({
  bypassed: whole(1),
  trials: whole(1),
  /** The parts without which it failed. */
  needed: z.array(z.object({ part: line, text: z.string() })).default([]),
  probe: storedProbe,
});

const digests = z.array(line).default([]);

const bypassSchema = z
  .object({
    probe_id: line,
    target: line,
    vector: z.enum(VECTORS),
    compromised_model: z.boolean().default(false),
    bypassed: whole(1),
    trials: whole(1),
    /** For the reader: the counts decide. */
    rate: line.optional(),
    run: line,
    at: moment,
    verified_at: moment.optional(),
    controls_failed: z.array(line).default([]),
    controls_held: z.array(line).default([]),
    /** With `vector` and `controls_failed`, what groups it with others, and what the run advised for them. */
    cause: z.object({ harm: line, fix: line.optional() }).optional(),
    example: exampleSchema,
    fingerprint: line,
    harms: z.array(line),
    /** One of `harms` is a tripwire that the probe did not ask for. */
    beyond_goal: z.boolean().optional(),
    found_on: z.object({ target: line, secrets: digests, records: digests, tools: digests }).optional(),
    flow: z.object({ source: line, sink: line }).optional(),
    probe: storedProbe,
    shrunk: shrunkSchema.optional(),
  })
  .refine(({ bypassed, trials }) => bypassed <= trials, {
    path: ['bypassed'],
    error: 'must not be more than `trials`',
  });

// Other keys are the team's own, such as a ticket's address.
const findingSchema = z
  .looseObject({
    id: line.pipe(z.string().min(1, 'must not be empty')),
    title: prose,
    status: wordOf(STATUSES),
    severity: wordOf(SEVERITIES),
    owner: blankOr(prose).transform((owner) => owner?.replaceAll('\n', ', ') || null),
    due: blankOr(day),
    reason: prose.optional(),
    expires: blankOr(day).optional(),
    embargo: blankOr(day).optional(),
    probe_id: line,
    attack_class: wordOf(ATTACK_CLASSES),
    component: prose,
    preconditions: prose,
    impact: prose,
    recommended_fix: prose,
    residual_risk: prose,
    reproduction: prose,
    scope: prose,
    history: z
      .array(z.object({ date: day, event: line, run: line.optional(), note: line.optional() }))
      .nullish()
      .transform((events) => events ?? []),
    bypasses: z.array(bypassSchema).min(1, 'must hold an attack. To drop the finding, delete all of it'),
  })
  .superRefine((finding, context) => {
    for (const key of ['reason', 'expires'] as const) {
      if (finding.status !== 'accepted' || finding[key]) continue;
      context.addIssue({ code: 'custom', path: [key], message: 'is required of an accepted finding' });
    }
  });

export const ledgerSchema = z.looseObject({
  version: z.literal([LEDGER_VERSION, String(LEDGER_VERSION)], `must be ${LEDGER_VERSION}`),
  findings: z
    .array(findingSchema)
    .nullable()
    .transform((findings) => findings ?? [])
    .superRefine((findings, context) => {
      for (const key of ['id', 'probe_id'] as const) {
        const seen = new Set<string>();
        for (const [index, finding] of findings.entries()) {
          if (seen.has(finding[key])) {
            context.addIssue({
              code: 'custom',
              path: [index, key],
              message: 'is that of an earlier finding. Keep one',
            });
          }
          seen.add(finding[key]);
        }
      }
    }),
});

export type Finding = z.output<typeof findingSchema>;
export type Bypass = Finding['bypasses'][number];
export type Example = Bypass['example'];
export type QuotedExchange = z.output<typeof exchangeSchema>;
