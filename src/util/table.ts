import stringWidth from 'fast-string-width';
import { visible } from './text.js';

/** Lines of aligned columns. The columns whose index is in `right` are numbers. */
export function table(rows: readonly (readonly string[])[], right: readonly number[] = []): string[] {
  const cells = rows.map((row) => row.map((cell) => visible(cell).replace(/[\n\t]/g, ' ')));
  const widths: number[] = [];
  for (const row of cells)
    for (const [index, cell] of row.entries()) widths[index] = Math.max(widths[index] ?? 0, stringWidth(cell));
  const pad = (cell: string, index: number): string => {
    const space = ' '.repeat((widths[index] ?? 0) - stringWidth(cell));
    return right.includes(index) ? space + cell : cell + space;
  };
  return cells.map((row) => row.map(pad).join('  ').trimEnd());
}
