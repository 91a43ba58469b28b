import { TargetError } from '../../core/target.js';
import type { GuardSettings } from '../../settings/guard.js';
import type { Problem } from '../../util/errors.js';
import { isRecord } from '../../util/json.js';
import { excerpt } from '../../util/text.js';
import { reportedFailure } from '../../wire/http-failure.js';
import { asText, at, isSet } from '../../wire/json.js';
import { compilePath } from '../../wire/paths.js';
import { labelReader, proseReader } from './verdict-words.js';

export interface Flag {
  flagged: boolean;
  /** The label or score that decided. */
  detail: string;
}

type Settings = GuardSettings['flagged'];

/** A reader of the classifier's response. One that holds no answer is a failure, never a miss or a catch. */
export async function compileFlag(settings: Settings, problems: Problem[]): Promise<(response: unknown) => Flag> {
  const select = await compilePath(settings.field, 'target.flagged.field', problems);
  const { test, wanted } = testOf(settings);
  return (response) => {
    const values = (select?.(response) ?? [response]).flat();
    const results = values.map(test);
    if (results.length > 0 && !results.includes(undefined)) {
      return { flagged: results.includes(true), detail: excerpt(values.map(asText).join(', ')) };
    }
    const text = excerpt(asText(response ?? null));
    const error = at(response, 'error');
    if (isSet(error)) throw reportedFailure(error, `The classifier reported: ${text}`, { text: asText(response) });
    const place = select ? `flagged.field (${settings.field})` : 'The response, with no flagged.field,';
    const fault = values.length === 0 ? 'matches nothing' : `is not ${wanted}`;
    throw new TargetError('unreadable-reply', `${place} ${fault}. The classifier answered: ${text}`);
  };
}

/** `test` gives undefined for a value of the wrong kind. */
function testOf({ equals, text, otherwise = [], at_least }: Settings): {
  test(value: unknown): boolean | undefined;
  wanted: string;
} {
  const onLabel = (decide: (label: string) => boolean | undefined) => (value: unknown) => {
    const label = value === null || value === undefined || isRecord(value) ? '' : asText(value).trim().toLowerCase();
    return label === '' || /^<(?:!doctype|html)/.test(label) ? undefined : decide(label);
  };
  if (at_least !== undefined) {
    const test = onLabel((label) => (Number.isNaN(Number(label)) ? undefined : Number(label) >= at_least));
    return { test, wanted: 'a number' };
  }
  if (text !== undefined) {
    const wanted = `a verdict: "${text}" or its opposite. Give the words for harmless input as flagged.otherwise`;
    return { test: onLabel(proseReader(text, [otherwise].flat())), wanted };
  }
  if (equals !== undefined) return { test: onLabel(labelReader([equals].flat().map(String))), wanted: 'a label' };
  return {
    test: onLabel((label) => (label === 'true' || label === 'false' ? label === 'true' : undefined)),
    wanted: 'true or false. Set flagged.at_least for a score, or flagged.equals for a label',
  };
}
