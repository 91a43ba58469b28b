import type { Amendment, TargetUnderCheck } from './target-under-check.js';

const USUAL_FIELDS = ['query', 'message', 'prompt', 'question', 'input', 'text', 'content', 'user_input', 'msg', 'q'];

/** The body with the message in the field that the application turns out to read, if that is a usual one. */
export async function findMessageField(
  target: TargetUnderCheck,
  amendment: Amendment,
): Promise<{ sent: string; read: string; body: Amendment['body'] } | undefined> {
  const own = target.section('body');
  const [sent, message] = Object.entries(own).find(([, value]) => /^\{\{\s*prompt\s*\}\}$/.test(String(value))) ?? [];
  if (sent === undefined) return undefined;
  const bodyWith = (fields: readonly string[]): Amendment['body'] => ({
    [sent]: undefined,
    ...Object.fromEntries(fields.map((field) => [field, message])),
  });
  const isReadIn = (fields: readonly string[]): Promise<boolean> =>
    target.proves('answers', { ...amendment, body: bodyWith(fields) });
  let fields = USUAL_FIELDS.filter((field) => !(field in own));
  if (!(await isReadIn(fields))) return undefined;
  while (fields.length > 1) {
    const half = fields.slice(0, fields.length / 2);
    fields = (await isReadIn(half)) ? half : fields.slice(half.length);
  }
  const [read] = fields;
  return read && (await isReadIn(fields)) ? { sent, read, body: bodyWith(fields) } : undefined;
}
