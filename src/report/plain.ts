import { type Block, type Column, type Phrase, present, type Status, type Table } from './sections/blocks.js';

const SHOUTED: readonly Status[] = ['fail', 'inconclusive', 'regression', 'not met', 'overdue', 'expired'];
const MOST_CHARACTERS = 2000;

/** A phrase without its styles: its own line, and then one for each remark. They are not yet escaped. */
export function linesOf(phrase: Phrase): [string, ...string[]] {
  const remarks: string[] = [];
  const read = (part: Phrase): string => {
    if (!part) return '';
    if (typeof part === 'string') return part.length > MOST_CHARACTERS ? `${part.slice(0, MOST_CHARACTERS)}…` : part;
    if (Symbol.iterator in part) return part.map(read).join('');
    if ('code' in part) return `\`${part.code}\``;
    if ('status' in part) return SHOUTED.includes(part.status) ? part.status.toUpperCase() : part.status;
    if ('bar' in part || 'yaml' in part) return '';
    if (!('style' in part) || part.style !== 'remark') return read(part.of);
    remarks.push(read(part.of));
    return '';
  };
  return [read(phrase), ...remarks];
}

/** The lines for the config that `linesOf` leaves out. */
export function yamlOf(phrase: Phrase): string[] {
  if (!phrase || typeof phrase === 'string') return [];
  if (Symbol.iterator in phrase) return phrase.flatMap(yamlOf);
  return 'yaml' in phrase ? phrase.yaml.split('\n') : [];
}

export function lineOf(phrase: Phrase): string {
  return linesOf(phrase).join(', ');
}

export function plainColumns({ columns }: Table): Column<number>[] {
  return columns.filter(([, , kind]) => kind !== 'chart');
}

export type PlainBlock = Exclude<Block, { type: 'pair' | 'multiples' | 'chart' | 'explorer' | 'facts' }>;

/** Without what only a page can draw or lay out. */
export function plainBlocks(blocks: readonly (Block | false | undefined)[]): PlainBlock[] {
  return present(blocks).flatMap((block): PlainBlock[] => {
    if (block.type === 'chart' || block.type === 'explorer') return [];
    if ('groups' in block) return plainBlocks(block.groups.flat());
    if (block.type !== 'facts') return [block];
    const items = Object.entries(block.of).flatMap(([name, value]) => (value ? `${name}: ${value}` : []));
    return [{ type: 'list', items }];
  });
}
