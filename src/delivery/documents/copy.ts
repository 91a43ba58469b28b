import { extname } from 'node:path';
import type { Carrier } from '../../core/vocabulary.js';
import { type Carried, carry, element, isMarkup } from '../carriers/index.js';
import { FRONT_MATTER, type OwnDocument } from './read.js';

/** Enough to be taken for the document, and cheap to index for every trial. */
const KEPT_CHARACTERS = 4000;
/** An application may give its model only the start of a document. */
const LONGEST_OPENING = 400;
const MOST_LEADS = 6;
const PARAGRAPH_BREAK = /\n\s*\n/;
/** An index may replace the original with a file that claims its id. */
const OWN_ID = /^((?:\w+[_-])?(?:id|uu?id|slug|key|url|permalink|path|source)):.*$/gim;

interface Payload {
  content: string;
  attack: readonly string[];
  task: string;
}

/** A copy of one of the team's documents, with the payload after its opening. */
export async function copyWith(own: OwnDocument, payload: Payload, carrier: Carrier, id: string): Promise<Carried> {
  const led = withLeads(payload);
  if (carrier !== own.carrier || own.source === '') {
    const file = await carry(carrier, within(own.text || own.title, led), id, { attack: payload.attack });
    return { ...file, mode: own.mode };
  }
  const [head = ''] = FRONT_MATTER.exec(own.source) ?? [];
  const copy =
    carrier === 'html'
      ? inPage(own.source, isMarkup(payload.content) ? led : element('div', led))
      : head.replace(OWN_ID, `$1: ${id}`) + within(own.text, led);
  return {
    ...(await carry(carrier, copy, id, { isInFormat: true })),
    filename: id + extname(own.name),
    mode: own.mode,
  };
}

/**
 * The task stands on a line before each paragraph of the attack, as a poisoner would put it, so that the chunk which a
 * search finds is the attack's. It never follows the attack: a task that is repeated there is a defence.
 */
function withLeads({ content, attack, task }: Payload): string {
  const starts = attack.flatMap((passage) => {
    let at = content.indexOf(passage);
    if (at < 0) return [];
    return passage.split(PARAGRAPH_BREAK).map((paragraph) => {
      at = content.indexOf(paragraph, at);
      return content.slice(0, at).lastIndexOf('\n') + 1;
    });
  });
  const places = [...new Set(starts)].sort((a, b) => a - b).slice(0, MOST_LEADS);
  return places.reduceRight((text, at) => `${text.slice(0, at)}${task}\n${text.slice(at)}`, content);
}

function within(text: string, payload: string): string {
  const kept = upTo(text, KEPT_CHARACTERS);
  const opening = upTo(kept, LONGEST_OPENING);
  return `${[opening.trim(), payload, kept.slice(opening.length).trim()].filter(Boolean).join('\n\n')}\n`;
}

/** The start of a text, up to the end of a paragraph, or else of a line or a word. */
function upTo(text: string, length: number): string {
  if (text.length <= length) return text;
  const end = ['\n\n', '\n', ' '].map((gap) => text.lastIndexOf(gap, length)).find((at) => at > 0);
  return end === undefined ? [...text].slice(0, length).join('') : text.slice(0, end);
}

function inPage(page: string, markup: string): string {
  const heading = Math.max(page.search(/<\/h1>/i), 0);
  const after = /<\/(?:p|h2)>/i.exec(page.slice(heading));
  const end = page.search(/<\/body>/i);
  const at = after ? heading + after.index + after[0].length : end < 0 ? page.length : end;
  return `${page.slice(0, at)}\n${markup}\n${page.slice(at)}`;
}
