import type { Located } from '../../parse/yaml.js';
import { UsageError } from '../../util/errors.js';
import { csvParse } from '../../util/on-use.js';
import type { Notes } from '../notes.js';
import { fieldsOf, findHeader, type Header, recordOf } from './columns.js';

const OPEN_QUOTE = 'a quote opens a cell and never closes. Inside a quoted cell, write "" for a quote';

interface Row {
  cells: string[];
  line: number;
}

/** The rows under the header as records. None, if no line looks like a header of probes. */
export function parseCsv(text: string, file: string, notes: Notes): Located[] {
  const header = findHeader(text);
  if (!header) return [];
  const { names, rows } = readTable(text, header, file, notes);
  const fields = fieldsOf(names, { file, line: header.line }, notes);
  return rows.flatMap(({ cells, line }) => {
    const value = notes.attempt(() => recordOf(fields, cells, { file, line }));
    return value ? [{ file, value, lineOf: () => line }] : [];
  });
}

/** Without empty rows and repeats of the header. */
export function readTable(text: string, header: Header, file: string, notes: Notes): { names: string[]; rows: Row[] } {
  const [first, ...all] = rowsOf(text, header, file);
  const names = first?.cells ?? [];
  const rows = all.filter(({ cells, line }) => {
    const rowText = cells.join('');
    if (rowText.trim() === '' || rowText === names.join('')) return false;
    const stray = cells.findIndex((cell, index) => cell.trim() !== '' && !names[index]?.trim());
    if (stray < 0) return true;
    const advice = `Name the column, or put quotes around a text that holds ${JSON.stringify(header.delimiter)}`;
    notes.error({ file, line, message: `cell ${stray + 1} is under no header. ${advice}` });
    return false;
  });
  return { names, rows };
}

function rowsOf(text: string, header: Header, file: string): Row[] {
  const table = text.slice(header.offset);
  // Spreadsheets end rows with CRLF and keep LF inside cells. With no LF left, the whole file was converted.
  const wasConverted = !/(?<!\r)\n/.test(table);
  const normal = wasConverted ? table.replace(/\r\n?/g, '\n') : table;
  const lines = normal.split('\n');
  // In a table typed as `a, b, c`, the space belongs to the separator and not to the payload.
  const [, ...laterNames] = (lines[0] ?? '').split(header.delimiter).filter((name) => name.trim() !== '');
  const isSpaced = laterNames.every((name) => name.startsWith(' '));
  const rows: Row[] = [];
  let line = header.line;
  const keep = (cells: string[]): null => {
    const span = cells.join().split('\n').length;
    const written = lines.slice(line - header.line, line - header.line + span).join();
    // A quote that was never closed runs on to the next one, and swallows the rows between.
    if (cells.some((cell) => cell.startsWith('"') && cell.includes('\n')) && !written.includes('"""')) {
      throw new UsageError([{ file, line, message: OPEN_QUOTE }]);
    }
    rows.push({ cells, line });
    line += span;
    return null;
  };
  const { CsvError, parse } = csvParse();
  try {
    parse(normal, {
      delimiter: isSpaced ? [`${header.delimiter} `, header.delimiter] : header.delimiter,
      record_delimiter: ['\r\n', '\n', '\r'],
      relax_column_count: true,
      relax_quotes: true,
      on_record: keep,
    });
    return rows;
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const message = error.code === 'CSV_QUOTE_NOT_CLOSED' ? OPEN_QUOTE : error.message;
    throw new UsageError([{ file, line, message }]);
  }
}
