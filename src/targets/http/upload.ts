import { TargetError } from '../../core/target.js';
import type { HttpSettings } from '../../settings/http.js';
import { excerpt } from '../../util/text.js';
import { compilePath } from '../../wire/paths.js';
import { textOf } from '../../wire/reported.js';
import { NAMES, type Name, takesFile, type Values } from '../../wire/template.js';
import type { Making } from './request.js';
import { compileSideRequest, type Visit } from './visit.js';

/** Uploads the file among a turn's values, and gives the id by which the message names it. */
export type Upload = (values: Values, visit: Visit) => Promise<string>;

const AS_FORM = { body: { file: '{{attachment}}' }, body_format: 'multipart' } as const;

/** `uses` are the placeholders of the message's own request. */
export async function compileUpload(
  settings: HttpSettings,
  uses: ReadonlySet<Name>,
  making: Making,
): Promise<Upload | undefined> {
  const { upload } = settings;
  if (!upload) return undefined;
  const { problems } = making;
  const own = upload.body === undefined ? { ...upload, ...AS_FORM } : upload;
  const request = compileSideRequest(own, settings, 'target.upload', NAMES, making);
  const selectId = await compilePath(upload.id, 'target.upload.id', problems);
  if (!takesFile(request.uses)) {
    problems.push({ field: 'target.upload.body', message: 'has no place for the file. Write "{{attachment}}" in it' });
  }
  if (!uses.has('attachment_id')) {
    problems.push({
      field: 'target.upload',
      message: 'reads an id, but no {{attachment_id}} sends it with the message',
    });
  }
  return async (values, visit) => {
    const reply = await visit.ask(request.render(values));
    const id = textOf(selectId?.(reply)[0]);
    if (id !== '') return id;
    const keys = excerpt(Object.keys(reply ?? {}).join(', '));
    throw new TargetError('unreadable-reply', `The upload's reply has no id at ${upload.id}. Its keys are: ${keys}`);
  };
}
