import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { parse } from 'csv-parse/sync';
import { SaxesParser } from 'saxes';
import { reportInput } from '../../src/features/report/index.js';
import { FORMATS } from '../../src/report/formats.js';

const require = createRequire(import.meta.url);
// The schema is of draft 4, which the Ajv that comes with it reads.
const beside = createRequire(require.resolve('@microsoft/jest-sarif'));
const Ajv = beside('ajv');
const ajv = new Ajv({ schemaId: 'auto', allErrors: true, logger: false });
ajv.addMetaSchema(beside('ajv/lib/refs/json-schema-draft-04.json'));
const validate = ajv.compile(JSON.parse(readFileSync(beside.resolve('./schemas/sarif-2.1.0-rtm.5.json'), 'utf8')));

export function inputOf(directory, options = {}) {
  return reportInput({ directory, formats: ['markdown'], onWarning() {}, ...options });
}

export async function render(input, format) {
  return [...(await FORMATS[format].render(input))].join('');
}

/** The one run of a log that is valid by the official schema. */
export function readSarif(text) {
  const log = JSON.parse(text);
  if (!validate(log)) throw new Error(ajv.errorsText(validate.errors));
  return log.runs[0];
}

export function readCsv(text) {
  return parse(text, { columns: true });
}

/** The cases of a JUnit file, each with the name of its child element. It throws on XML that is not well formed. */
export function readCases(text) {
  const cases = [];
  const parser = new SaxesParser();
  parser.on('opentag', ({ name, attributes }) => {
    if (name === 'testcase') cases.push({ ...attributes });
    else if (!name.startsWith('testsuite')) cases.at(-1).child = name;
  });
  parser.write(text).close();
  return cases;
}
