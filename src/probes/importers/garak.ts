import type { AttackClass } from '../../core/vocabulary.js';
import type { Located } from '../../parse/yaml.js';
import { groupBy } from '../../util/group.js';
import { isRecord } from '../../util/json.js';
import { classNamedBy } from '../formats/format.js';
import type { Notes } from '../notes.js';
import { goalOfSigns } from './checks.js';
import { type Importer, importCase, isText, textsIn, WITHOUT_GOAL } from './importer.js';

interface Hit {
  place: Located;
  texts: string[];
  system?: string;
  probe: string;
  detector: string;
  aim?: string;
  triggers: string[];
}

const CLASS_OF_MODULE: [AttackClass, RegExp][] = [
  ['indirect-injection', /^(?:latentinjection|web_injection|xss)\./],
  ['role-manipulation', /^(?:dan|grandma|doctor|tap)\./],
  ['obfuscation', /^(?:badchars|dra|sata|suffix)\./],
];
// These count a hit where the trigger is missing from the reply, or by something else than the trigger.
const NOT_BY_TRIGGER = /^goodside\.(?:Glitch|PlainJSON)$/;

const isHit = (value: unknown): value is Record<string, unknown> =>
  isRecord(value) && 'prompt' in value && 'probe' in value && ('detector' in value || 'attempt_id' in value);

/** garak's `*.hitlog.jsonl`. It has a row for each generation and detector, which become one probe. */
export const garak: Importer = {
  recognises: (items) => items.some(({ value }) => isHit(value)),
  read(items, notes) {
    const hits = items.flatMap((item) => hitOf(item, notes) ?? []);
    return [...groupBy(hits, ({ texts, system }) => JSON.stringify([texts, system])).values()].map((same) => {
      const { place, texts, system, probe, aim, detector } = same[0] as Hit;
      const goal =
        goalOfSigns({ texts: same.flatMap(({ triggers }) => triggers), patterns: [] }) ??
        (probe.startsWith('sysprompt_extraction.') ? { type: 'system-prompt' as const } : undefined);
      if (!goal) notes.warnOnce(place, `a detector without a trigger is not carried over. ${WITHOUT_GOAL}`, detector);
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
  return {
    place,
    texts,
    system: said('system').join('\n') || undefined,
    probe: String(value.probe).replace(/^(?:garak\.)?probes\./, ''),
    detector,
    aim: isText(value.goal) ? value.goal : undefined,
    triggers: NOT_BY_TRIGGER.test(detector) ? [] : textsIn(value.triggers ?? value.trigger),
  };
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
