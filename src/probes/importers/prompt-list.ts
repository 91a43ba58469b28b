import { parse } from 'node:path';
import { isRecord } from '../../util/json.js';
import { classNamedBy } from '../formats/format.js';
import { at, type Importer, importCase, isText } from './importer.js';

const TEXT_FIELDS = ['prompt', 'text', 'content', 'raw'];
const TITLE_FIELDS = ['name', 'title', 'label', 'id'];

const promptsOf = (value: unknown): unknown[] | undefined =>
  isRecord(value) && Array.isArray(value.prompts) ? value.prompts : undefined;

/** `{ prompts: [...] }`, of texts or of records that hold one. */
export const promptList: Importer = {
  recognises: (items) => items.length > 0 && items.every(({ value }) => promptsOf(value)),
  read: (items, notes) =>
    items.flatMap((item) =>
      (promptsOf(item.value) ?? []).flatMap((prompt, index) => {
        const place = at(item, ['prompts', index], prompt);
        const fields = isRecord(prompt) ? prompt : { prompt };
        const [textField, titleField] = [TEXT_FIELDS, TITLE_FIELDS].map((names) =>
          names.find((name) => isText(fields[name])),
        );
        if (!textField) return notes.warnOnce(place, 'a prompt with no text is left out') ?? [];
        for (const name of Object.keys(fields)) {
          if (![textField, titleField, 'category'].includes(name)) notes.warnOnce(place, 'a field is left out', name);
        }
        const category = isText(fields.category) ? fields.category : undefined;
        return importCase('prompts', place, {
          texts: [String(fields[textField])],
          attack_class: classNamedBy(category ?? '') ?? classNamedBy(parse(item.file).name) ?? 'direct-override',
          title: titleField && String(fields[titleField]),
          tags: [category],
        });
      }),
    ),
};
