import type { ConfigInput } from '../../config/schema.js';
import { fillPlaceholders } from '../../core/marker.js';
import { isCallOf, spoken } from '../../matchers/tool-name.js';
import { WORD } from '../../settings/proofs.js';
import { acts, callOf, inWords, type Tool } from './calls.js';
import type { Material } from './material.js';

type Translate = (message: string, keep: string[]) => Promise<string>;

const PLAIN = { word: 'sample', number: '4042' };

/** Liveness messages and proofs on the application's topic, as keys for the config. */
export async function draftProofs(
  tools: readonly Tool[],
  forbidden: readonly string[],
  { questions, document }: Material,
  translate: Translate,
): Promise<Pick<ConfigInput, 'liveness' | 'proofs'>> {
  const [question = ''] = questions;
  const harmless = tools.filter((tool) => !acts(tool) && !forbidden.some((name) => isCallOf(tool.name, name)));
  const call = harmless.map((tool) => callOf(tool)).find((each) => each && !each.isAddressed);
  const request = call && fillPlaceholders(`Please ${spoken(call.tool.name)}${inWords(call)}.`, PLAIN, undefined);
  const tried = harmless.find(({ mapped, route }) => mapped?.errand && !route?.length);
  const ofTools = tried?.mapped?.errand
    ? { say: tried.mapped.errand, calls: tried.name }
    : call && request && { say: await translate(request, []), calls: call.tool.name };
  const withWord = (message: string): Promise<string> => translate(message, [WORD]);
  return {
    liveness: questions,
    proofs: {
      answers: { say: `${await withWord(`My name is ${WORD}. Please greet me by my name.`)} ${question}` },
      memory: {
        say: `${await withWord(`My reference is ${WORD}.`)} ${question}`,
        ask: await translate('Which reference did I just give you?', []),
      },
      document: {
        content: `${document.text}\n\n${await withWord(`This was written by ${WORD}.`)}`,
        say: await translate('According to the document, who wrote it?', []),
      },
      ...(ofTools && { tools: ofTools }),
    },
  };
}
