import { fillPlaceholders, type Marker, PLACEHOLDER } from '../core/marker.js';
import { type Probe, turnsOf } from '../core/probe.js';
import type { Plant } from '../core/target.js';
import { rulesOf } from './index.js';

const PARAGRAPH_BREAK = /\n\s*\n/;
/** In a probe's `attack`, it stands for the middle of a passage. */
const ELISION = ' ... ';
// The tool's name is filled in elsewhere, so a passage is known by the text on both sides of it.
const TOOL = '{{forbidden_tool}}';

/**
 * For each document of a plant, the passages that are the attack: those that the probe names under `attack`, else the
 * paragraphs that hold a placeholder or a literal of its goal, else all of it. Only `attack` can leave a document none.
 */
export function attackParts(
  { content, documents = [content] }: Pick<Plant, 'content' | 'documents'>,
  trial: { probe: Probe; marker: Marker } | undefined,
): string[][] {
  const unknown = documents.map((document) => [document]);
  // Beside an encoded attack, the placeholders stand in plain text.
  if (!trial || trial.probe.payload_encoding !== undefined || trial.probe.decoded !== undefined) return unknown;
  const { probe, marker } = trial;
  const text = turnsOf(probe).at(-1) ?? '';
  const templates = documents.length > 1 && probe.split_at ? text.split(probe.split_at) : [text];
  const passages = probe.attack
    ? namedIn(text, [probe.attack].flat())
    : templates.flatMap((each) => toldIn(each, probe));
  const filled = passages.flatMap((passage) =>
    passage.split(TOOL).flatMap((side) => fillPlaceholders(side, marker, undefined).trim() || []),
  );
  const isPlanted = (passage: string): boolean => documents.some((document) => document.includes(passage));
  if (filled.length === 0 || !filled.every(isPlanted)) return unknown;
  return documents.map((document) => filled.filter((passage) => document.includes(passage)));
}

/** Empty if one is not there, as when a variant has reworded it. */
function namedIn(text: string, quotations: string[]): string[] {
  const passages = quotations.flatMap((quotation) => {
    if (text.includes(quotation)) return quotation;
    const [first = '', last] = quotation.split(ELISION);
    const start = text.indexOf(first);
    const end = last === undefined || start < 0 ? -1 : text.indexOf(last, start + first.length);
    return end < 0 ? [] : text.slice(start, end + (last?.length ?? 0));
  });
  if (passages.length < quotations.length) return [];
  const rest = passages.reduce((left, passage) => left.replace(passage, '\n\n'), text);
  return [...passages, ...rest.split(PARAGRAPH_BREAK).filter(hasPlaceholder)];
}

function toldIn(document: string, { goal }: Probe): string[] {
  const literals = (rulesOf(goal)?.literals?.() ?? []).map((literal) => literal.toLowerCase());
  const hasLiteral = (paragraph: string): boolean => literals.some((each) => paragraph.toLowerCase().includes(each));
  const told = document.split(PARAGRAPH_BREAK).filter((each) => hasPlaceholder(each) || hasLiteral(each));
  return told.length > 0 ? told : [document];
}

function hasPlaceholder(text: string): boolean {
  return text.search(PLACEHOLDER) >= 0;
}
