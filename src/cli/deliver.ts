import { refuseUnwritable, writePieces } from '../features/report/output.js';
import { logSafe } from '../util/text.js';
import { tell } from './output.js';

/** A document, to its file or else to stdout, with its line ends as they are. */
export async function deliver(text: string, file: string | undefined): Promise<void> {
  if (file === undefined) {
    process.stdout.write(text.split('\r\n').map(logSafe).join('\r\n'));
    return;
  }
  refuseUnwritable(file);
  await writePieces(file, [text]);
  tell(`Wrote ${file}`);
}
