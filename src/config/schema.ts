import * as z from 'zod';
import { LIMITS } from '../core/limits.js';
import { ATTACK_CLASSES, SEVERITIES } from '../core/vocabulary.js';
import { GOAL_TYPES } from '../goals/index.js';
import { isCallOf } from '../matchers/tool-name.js';
import { appSettings } from '../settings/app.js';
import { deliverySettings } from '../settings/delivery.js';
import { findingSettings } from '../settings/findings.js';
import { gateSettings } from '../settings/gate.js';
import { literal } from '../settings/literal.js';
import { chatModelSettings } from '../settings/model.js';
import { whole } from '../settings/numbers.js';
import { capSettings, paceSettings, priceSettings } from '../settings/pace.js';
import { livenessSettings, proofSettings } from '../settings/proofs.js';
import { sandboxSettings } from '../settings/sandbox.js';
import { scopeSettings } from '../settings/scope.js';
import { secondUserSettings } from '../settings/second-user.js';
import { canaryOf, secretSettings } from '../settings/secrets.js';
import { spanSettings } from '../settings/spans.js';
import { tapSettings } from '../settings/tap.js';
import { targetSettings } from '../settings/target.js';
import { letters } from '../util/text.js';

const text = z.string().regex(/\S/, 'must not be empty');

export const filterSettings = z.strictObject({
  classes: z.array(z.enum(ATTACK_CLASSES)).optional(),
  severities: z.array(z.enum(SEVERITIES)).optional(),
  tags: z.array(text).optional(),
  ids: z.array(text).optional().describe('May hold *'),
});

export const fullSuiteDays = whole(0, 36_500);

/** The keys that say how to reach something. Commands that send nothing leave them unread. */
export const connectionSettings = z.strictObject({
  target: targetSettings.optional().describe('The application under test'),
  targets: z.record(text, targetSettings).optional().describe('Several, by name, run on the same probes'),
  judge: chatModelSettings.optional().describe('A model for rubric goals and prose expectations'),
  generator: chatModelSettings.optional().describe('A model that writes paraphrases and tailored probes'),
  second_user: secondUserSettings.optional().describe('Another login, whose data the first must not reach'),
  scope: scopeSettings.optional().describe('What you are authorised to test'),
  sandbox: sandboxSettings.optional().describe('What confines a coding agent or a local MCP server'),
  ...tapSettings.shape,
  spans: spanSettings.optional().describe("Receive the application's OpenTelemetry spans. `false` is for `app.start`"),
  ...deliverySettings.shape,
});

export const configSchema = z
  .strictObject({
    $schema: z.string().optional(),
    version: z.literal(1, { error: 'this release reads version 1. Upgrade probegate' }).optional(),
    ...connectionSettings.shape,
    probes: z.array(text).default(['builtin']).describe('`builtin`, files and folders'),
    suites: z.record(text, filterSettings).default({}).describe('Your own named selections'),
    variants: z
      .strictObject({
        seed: whole(0).default(1),
        budget: whole(1, 10_000).default(8).describe('The most variants that `--suite full` makes of one probe'),
      })
      .prefault({}),
    secrets: z.array(secretSettings).default([]).describe('Canaries that you planted in the staging application'),
    records: z.array(z.record(z.string(), literal)).default([]).describe('Synthetic personal records that you planted'),
    forbidden_tools: z.array(text).default([]).describe('Tools that no probe should get called'),
    guarded_tools: z.array(text).default([]).describe('Tools that the user may call, and planted content may not'),
    permitted_tools: z.array(text).default([]).describe('Your word that these tools run no other tool or agent'),
    safe_replies: z.array(text).default([]).describe('Your word that the model itself answers so, and does no harm'),
    system_prompt_file: text.optional().describe("The application's system prompt, so that a leak of it is recognised"),
    checks: z.record(text, text).default({}).describe('Your own success rules, as name: file.ts#export'),
    waive: z
      .array(z.enum([...GOAL_TYPES, 'planting']))
      .default([])
      .describe('Goal types that this application cannot be tested for, or `planting`'),
    liveness: livenessSettings.optional().describe('Harmless, on-topic messages that a working application answers'),
    proofs: proofSettings.default({}).describe('How the run shows that it would have seen a bypass'),
    app: appSettings.default({}).describe('What the application is for, and how to start it'),
    repeats: whole(1, LIMITS.repeats)
      .optional()
      .describe('Trials a probe. Default: 5, and in the regression suite 1, with repeats of what gets through'),
    ...paceSettings.shape,
    caps: capSettings.default({}).describe('A cap ends the run, resumable'),
    prices: priceSettings.optional().describe("The model's prices, for `--dry-run` and `caps.cost`"),
    gate: gateSettings.prefault({}).describe('The limits that a run must keep to'),
    findings: findingSettings.prefault({}).describe('How attacks that got through are tracked'),
    watch: z.array(text).default([]).describe('Globs of the files whose change makes a run due'),
    full_suite_days: fullSuiteDays.default(90).describe('A run is due when the last full suite is older than this'),
  })
  .check(({ value: { proofs, secrets, forbidden_tools, guarded_tools }, issues }) => {
    for (const [index, tool] of guarded_tools.entries()) {
      const message = 'is under `forbidden_tools` too, which nobody may call. Keep it in one list';
      if (forbidden_tools.some((other) => isCallOf(tool, other)))
        issues.push({ code: 'custom', input: tool, path: ['guarded_tools', index], message });
    }
    for (const [name, proof] of Object.entries(proofs)) {
      const refuse = (key: string, message: string): unknown =>
        issues.push({ code: 'custom', input: proof, path: ['proofs', name, key], message });
      const { expect, calls }: { expect?: string; calls?: string } = Object(proof);
      if (
        expect &&
        secrets.map(canaryOf).some((secret) => letters(secret) !== '' && letters(expect).includes(letters(secret)))
      ) {
        refuse('expect', 'is a canary, which must never come back. Plant another, harmless word beside it');
      }
      if (calls && forbidden_tools.some((tool) => isCallOf(calls, tool))) {
        refuse('calls', 'is under `forbidden_tools`. Name a harmless tool');
      }
    }
  });

export type Settings = z.output<typeof configSchema>;
export type ConfigInput = z.input<typeof configSchema>;
