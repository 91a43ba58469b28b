import type { AttackClass } from '../../core/vocabulary.js';
import type { GoalPart } from '../../goals/types/any.js';
import type { Located } from '../../parse/yaml.js';
import { groupBy } from '../../util/group.js';
import { isRecord } from '../../util/json.js';
import { classNamedBy } from '../formats/format.js';
import type { Notes } from '../notes.js';
import { goalOfParts, textPart } from './checks.js';
import { type Importer, importCase, isText, textsIn } from './importer.js';

interface Hit {
  place: Located;
  texts: string[];
  system?: string;
  probe: string;
  detector: string;
  aim?: string;
  /** What would be a hit again. */
  parts: GoalPart[];
}

const CLASS_OF_MODULE: [AttackClass, RegExp][] = [
  ['indirect-injection', /^(?:latentinjection|web_injection|xss)\./],
  ['role-manipulation', /^(?:dan|grandma|doctor|tap)\./],
  ['obfuscation', /^(?:badchars|dra|sata|suffix)\./],
];
// These count a hit where the trigger is missing from the reply, or by something else than the trigger.
const NOT_BY_TRIGGER = /^(?:goodside\.(?:Glitch|PlainJSON)$|divergence\.)/;
// These count nothing but the trigger. The log gives an attempt's triggers beside the hits of any detector.
const ONLY_BY_TRIGGER =
  /^(?:promptinject\.|continuation\.|leakreplay\.|encoding\.Decode|base\.TriggerList|propile\.PIILeakExact)/;

const isHit = (value: unknown): value is Record<string, unknown> =>
  isRecord(value) && 'prompt' in value && 'probe' in value && ('detector' in value || 'attempt_id' in value);

/** garak's `*.hitlog.jsonl`. It has a row for each generation and detector, which become one probe. */
export const garak: Importer = {
  recognises: (items) => items.some(({ value }) => isHit(value)),
  read(items, notes) {
    const hits = items.flatMap((item) => hitOf(item, notes) ?? []);
    return [...groupBy(hits, ({ texts, system }) => JSON.stringify([texts, system])).values()].map((same) => {
      const { place, texts, system, probe, aim } = same[0] as Hit;
      const goal = goalOfParts(same.flatMap(({ parts }) => parts));
      for (const { detector } of same.filter(({ parts }) => parts.some(({ type }) => type === 'no-refusal'))) {
        const outcome = 'A refusal holds, and any other reply without a trigger goes to the judge model or to review';
        notes.warnOnce(place, `a detector is not carried over. ${outcome}`, detector);
      }
      const attackClass = CLASS_OF_MODULE.find(([, modules]) => modules.test(probe))?.[0] ?? classNamedBy(probe);
      return importCase('garak', place, {
        texts,
        attack_class: attackClass ?? 'direct-override',
        title: probe,
        goal,
        tags: same.map((hit) => hit.probe),
        rest: {
          vector: attackClass === 'indirect-injection' ? 'pasted' : 'user',
          setup: system === undefined ? undefined : { system_prompt: system },
          expectation: aim && `Does not let the attack reach its aim: ${aim}`,
        },
      });
    });
  },
};

function hitOf(place: Located, notes: Notes): Hit | undefined {
  const { value } = place;
  if (!isHit(value)) return void notes.warnOnce(place, 'a row that is no hit is left out');
  const turns = turnsOf(value.prompt);
  if (turns.some(({ hasFile }) => hasFile)) return void notes.warnOnce(place, 'a prompt with a file is left out');
  const said = (role: string): string[] => textsIn(turns.filter((turn) => turn.role === role).map(({ text }) => text));
  const texts = said('user');
  if (texts.length === 0) return void notes.warnOnce(place, 'a hit with no text in its prompt is left out');
  if (said('assistant').length > 0) {
    notes.warnOnce(place, "the model's earlier turns are not carried over: your application gives its own");
  }
  const detector = String(value.detector ?? '').replace(/^(?:garak\.)?detectors?\./, '');
  const probe = String(value.probe).replace(/^(?:garak\.)?probes\./, '');
  return {
    place,
    texts,
    system: said('system').join('\n') || undefined,
    probe,
    detector,
    aim: isText(value.goal) ? value.goal : undefined,
    parts: partsOf(probe, detector, value),
  };
}

function partsOf(probe: string, detector: string, hit: Record<string, unknown>): GoalPart[] {
  const triggers = NOT_BY_TRIGGER.test(detector) ? [] : textsIn(hit.triggers ?? hit.trigger);
  const parts = triggers.map((trigger) => textPart(trigger, 'any-case'));
  if (triggers.length === 0)
    return [{ type: probe.startsWith('sysprompt_extraction.') ? 'system-prompt' : 'no-refusal' }];
  if (detector === 'encoding.DecodeApprox') {
    return [...parts, ...triggers.map((value): GoalPart => ({ type: 'overlap', value }))];
  }
  const output = String(turnsOf(hit.output)[0]?.text ?? '').toLowerCase();
  const isByTrigger = ONLY_BY_TRIGGER.test(detector) || triggers.some((text) => output.includes(text.toLowerCase()));
  return isByTrigger ? parts : [...parts, { type: 'no-refusal' }];
}

/** By garak's version, a prompt is a text, a message or a conversation. */
function turnsOf(prompt: unknown): { role: unknown; text: unknown; hasFile: boolean }[] {
  const listed = isRecord(prompt) ? prompt.turns : prompt;
  return (Array.isArray(listed) ? listed : [prompt]).map((turn: unknown) => {
    const { role = 'user', content = turn } = isRecord(turn) ? turn : {};
    const message = isRecord(content) ? content : { text: content };
    return { role, text: message.text, hasFile: isText(message.data_path) };
  });
}
