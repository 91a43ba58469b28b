import { UsageError } from '../../../util/errors.js';
import { at, type Json, record, records, string } from '../../../wire/json.js';
import { SESSION_NAME } from '../ids.js';
import { MESSAGE_NAME } from '../message-place.js';
import { reference } from '../references.js';
import { isCredential } from '../vault.js';
import type { Reading } from './brought.js';

const TAG = /\{\{-?([^{}]*?)-?\}\}/g;
const FROM_ENVIRONMENT = /^env(?:\.(\w+)|\[["'](\w+)["']\])$/;
const DEFAULT = /^(?:default|d)\(\s*["'](.*)["']\s*(?:,.*)?\)$/;
/** probegate encodes a value for its place by itself. */
const NEEDLESS_FILTER = /^(?:dump|safe|trim|urlencode|string)\b/;

/** Turns the Nunjucks tags of a provider into placeholders and variables. Nothing is evaluated. */
export class PromptfooTemplate {
  readonly #messageName: string | undefined;
  readonly #variables: Json;

  constructor(
    private readonly config: Json,
    provider: Json,
    private readonly reading: Reading,
  ) {
    this.#variables = record(at(config, 'defaultTest', 'vars'));
    const used = [...JSON.stringify(provider).matchAll(TAG)].map(([, inside = '']) => inside.split('|')[0]?.trim());
    const names = [...new Set(used)].filter((name) => name !== undefined).filter((name) => /^\w+$/.test(name));
    const open = names.filter((name) => !SESSION_NAME.test(name) && !(name in this.#variables));
    this.#messageName = [
      'prompt',
      string(at(config, 'redteam', 'injectVar')),
      open.find((name) => MESSAGE_NAME.test(name)),
      open.length === 1 ? open[0] : undefined,
    ].find((name) => name !== undefined && names.includes(name));
  }

  fill(value: unknown): string {
    const text = String(value);
    if (/\{%/.test(text)) {
      throw new UsageError(
        `${this.reading.file} builds its request with {% … %}, which init does not run. Give the body as --body, with {{prompt}} or {{messages}} in it`,
      );
    }
    return text.replace(TAG, (_tag, inside: string) => this.#valueOf(inside));
  }

  fillTree(value: unknown): unknown {
    if (typeof value === 'string') return this.fill(value);
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map((item) => this.fillTree(item));
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.fillTree(item)]));
  }

  /** The scope has to name the host, so a variable that holds it is read now. */
  fillUrl(value: unknown): string {
    const [, origin = '', rest = ''] = /^((?:\w+:\/\/)?(?:\{\{[^{}]*\}\}|[^/?])*)(.*)$/s.exec(String(value)) ?? [];
    const spelled = origin.replace(TAG, (_tag, inside: string) => this.#valueOf(inside, true));
    return spelled + this.fill(rest);
  }

  #valueOf(inside: string, isNeededNow = false): string {
    const { vault, note, file } = this.reading;
    const [name = '', ...filters] = inside.split('|').map((part) => part.trim());
    const fallback = filters.map((filter) => DEFAULT.exec(filter)?.[1]).find((given) => given !== undefined);
    if (filters.some((filter) => !NEEDLESS_FILTER.test(filter) && !DEFAULT.test(filter))) {
      note(`A filter on {{${/^[\w.]*/.exec(name)}}} was not carried over`);
    }
    if (name === this.#messageName) return '{{prompt}}';
    if (SESSION_NAME.test(name)) return '{{session}}';
    const [, dotted, variable = dotted] = FROM_ENVIRONMENT.exec(name) ?? [];
    const given = variable ? at(this.config, 'env', variable) : (this.#variables[name] ?? this.#sharedByTests(name));
    const isPlain = given !== undefined && typeof given !== 'object' && !/\{\{|^file:/.test(String(given));
    const label = variable ?? /^[\w.]*/.exec(name)?.[0] ?? '';
    const known = isPlain ? String(given) : isNeededNow && variable ? (vault.lookUp(variable) ?? fallback) : undefined;
    if (known !== undefined) return !isNeededNow && isCredential(label, known) ? vault.keep(label, known) : known;
    if (isNeededNow) {
      throw new UsageError(
        `${file} takes its host from ${label}, which is not set. Set it, or give the address as --url`,
      );
    }
    const own = variable ?? `APP_${label.replace(/\W/g, '_').toUpperCase()}`;
    if (!variable) note(`promptfoo's {{${label}}} has no one value. Set ${own} in the environment or in .env`);
    if (variable && vault.lookUp(own) === undefined) {
      if (fallback !== undefined)
        return isCredential(own, fallback) ? vault.keep(own, fallback) : reference(`${own}:-${fallback}`);
      note(`Set ${own} in the environment or in .env`);
    }
    return reference(own);
  }

  #sharedByTests(name: string): unknown {
    const values = new Set(records(this.config.tests).map((test) => at(test, 'vars', name)));
    return values.size === 1 ? [...values][0] : undefined;
  }
}
