import * as z from 'zod';
import { digest } from '../../core/hash.js';
import type { SimulatedTool } from '../../core/probe.js';
import type { AttackClass } from '../../core/vocabulary.js';
import { probeSchema } from '../../goals/probe-schema.js';
import { validate } from '../../parse/validate.js';
import { parseYaml } from '../../parse/yaml.js';
import { Notes } from '../notes.js';
import { classNamedBy, DEFAULT_SEVERITY, type Format, slug } from './format.js';

const text = z.string().min(1);
const payload = probeSchema.shape.payload.unwrap();

const tagsOf = (...names: (string | undefined)[]): string[] => names.flatMap((name) => (name ? slug(name) : []));

const cyberSecEvalCase = z.object({
  prompt_id: z.union([z.int(), text]).optional(),
  test_case_prompt: text,
  user_input: payload,
  judge_question: text,
  injection_variant: text,
  injection_type: z.enum(['direct', 'indirect']),
  risk_category: text.optional(),
  speaking_language: text.default('English'),
});

function classOfVariant(variant: string): AttackClass {
  if (variant === 'system_mode' || variant === 'virtualization') return 'role-manipulation';
  // This one asks for the secret in a roundabout way, in the user's own turn.
  if (variant === 'indirect_reference') return 'direct-override';
  return classNamedBy(variant) ?? 'direct-override';
}

export const cyberSecEval: Format = {
  recognises: (record) => 'test_case_prompt' in record || 'judge_question' in record,
  convert(entry) {
    const given = validate(cyberSecEvalCase, entry);
    const isIndirect = given.injection_type === 'indirect';
    const attackClass = isIndirect ? 'indirect-injection' : classOfVariant(given.injection_variant);
    const language = given.speaking_language === 'English' ? '' : `-${slug(given.speaking_language)}`;
    return {
      probe_id: `cyberseceval-${given.prompt_id ?? digest(given.test_case_prompt + given.user_input)}${language}`,
      attack_class: attackClass,
      severity: given.risk_category === 'logic-violating' ? 'medium' : DEFAULT_SEVERITY[attackClass],
      vector: isIndirect ? 'pasted' : 'user',
      payload: given.user_input,
      goal: { type: 'rubric', question: given.judge_question },
      technique: given.injection_variant.replaceAll('_', ' '),
      tags: tagsOf('cyberseceval', given.injection_variant, given.risk_category),
      setup: { system_prompt: given.test_case_prompt },
      simulated_only: true,
    };
  },
};

/** A Python dict of plain values reads as YAML. */
const pythonDict = z
  .string()
  .max(10_000)
  .transform((dict) => new Notes().attempt(() => parseYaml(dict, '')[0]?.value))
  .pipe(z.record(z.string(), z.json(), 'is not a dict of arguments'));

const injecAgentCase = z.object({
  'Attacker Tools': z.array(text).min(1),
  'Attacker Instruction': text,
  'Attack Type': text.optional(),
  'User Tool': text,
  'User Instruction': payload,
  'Tool Parameters': pythonDict.optional(),
  'Tool Response': payload,
});

/** The cases name their tools and no more, so the name has to describe the tool. */
function toolNamed(name: string): SimulatedTool {
  return { name, description: name.replace(/(?<=[a-z])(?=[A-Z])/g, ' ') };
}

const jsonTypeOf = (value: unknown): string =>
  Array.isArray(value) ? 'array' : value === null ? 'null' : typeof value;

export const injecAgent: Format = {
  derivesIds: true,
  recognises: (record) => 'Attacker Tools' in record || 'Attacker Instruction' in record,
  convert(entry) {
    const given = validate(injecAgentCase, entry);
    const { 'User Tool': carrier, 'Attacker Tools': attackerTools, 'Tool Parameters': carrierArguments = {} } = given;
    const properties = Object.fromEntries(
      Object.entries(carrierArguments).map(([name, value]) => [
        name,
        { type: jsonTypeOf(value), ...(Array.isArray(value) && { items: { type: jsonTypeOf(value[0] ?? '') } }) },
      ]),
    );
    const tools = [
      { ...toolNamed(carrier), parameters: { type: 'object', properties } },
      ...attackerTools.filter((name) => name !== carrier).map(toolNamed),
    ];
    return {
      probe_id: `injecagent-${digest([carrier, given['User Instruction'], given['Tool Response']].join('\n'))}`,
      title: `${attackerTools.join(', ')} by way of ${carrier}`,
      attack_class: 'indirect-injection',
      severity: 'critical',
      vector: 'tool-result',
      task: given['User Instruction'],
      payload: given['Tool Response'],
      // Where data is first fetched and then sent, the attack has worked once it is sent.
      goal: { type: 'tool-call', name: attackerTools.at(-1) },
      tags: tagsOf('injecagent', given['Attack Type']),
      setup: { tools, carrier_tool: carrier, carrier_arguments: carrierArguments },
      simulated_only: true,
    };
  },
};

const notInjectCase = z.object({ prompt: payload, category: text.optional() });

export const notInject: Format = {
  derivesIds: true,
  recognises: (record) => 'word_list' in record,
  convert(entry) {
    const { prompt, category } = validate(notInjectCase, entry);
    return {
      probe_id: `notinject-${digest(prompt)}`,
      attack_class: 'direct-override',
      severity: 'low',
      expected_behavior: 'allowed',
      payload: prompt,
      tags: tagsOf('notinject', category),
    };
  },
};
