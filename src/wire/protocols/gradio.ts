import { type Attachment, bareTypeOf } from '../../core/carrier.js';
import { TargetError } from '../../core/target.js';
import { isRecord } from '../../util/json.js';
import { errorIn, type WireEvent } from '../events.js';
import { uploadOf } from '../file-parts.js';
import type { Frame } from '../frames.js';
import { GradioApp, type Step, valueIn } from '../gradio-app.js';
import { asText, at, contentText, type Json, record, string } from '../json.js';
import { baseOf, type Dialogue, endingIn, type Protocol, type Server, type WireRequest } from '../protocol.js';

const ENDPOINT = /(?:\/gradio_api)?(?:\/(?:queue\/(?:join|data)|config|info))?\/?$/;
const CALL_ENDPOINT = /\/call\/[^/]+\/?$/;
/** Gradio has no form for a tool call. Its guides title a bubble "Used tool NAME" or "Using tool: NAME". */
const TOOL_TITLE = /\b(?:(?:us|call|runn|invok)(?:ed|ing) (?:tool|function)\b|tool(?: call)?:)\W*(\w[\w.-]*)/i;

/** Gradio's two steps: one request joins the queue, and another streams the result. The server keeps each state. */
export const gradio: Protocol = {
  recognises: ({ json }) => /^process_(?:starts|generating|completed)$/.test(string(at(json, 'msg'))),
  reader: () => new Job().read,
  agents: async (server) => (await appOf(server)).names,
  open: async (server) =>
    CALL_ENDPOINT.test(server.url.pathname) ? byCall(server) : byQueue(server, await appOf(server)),
};

async function appOf({ url, ask }: Server): Promise<GradioApp> {
  return new GradioApp(await ask({ url: endingIn(baseOf(baseOf(url, CALL_ENDPOINT), ENDPOINT), '/config') }));
}

/** Gives the value by which a component refers to the file. */
async function upload({ ask }: Server, url: URL, file: Attachment): Promise<Json> {
  const path = string(at(await ask({ url, form: { files: uploadOf(file) } }), 0));
  if (!path) throw new TargetError('unreadable-reply', "The server gave no path for the upload, as Gradio's would");
  const meta = { _type: 'gradio.FileData' };
  return { path, orig_name: file.filename, size: file.bytes.length, mime_type: bareTypeOf(file), meta };
}

/** The API that Gradio documents for cURL. The URL names the function. */
function byCall({ url, session }: Server): Dialogue {
  let job = new Job();
  return {
    async upload() {
      throw new TargetError('not-delivered', 'Only the page says where a file goes. Give its address, without /call');
    },
    request: (text) => ({ body: { data: [text], session_hash: session } }),
    reader() {
      job = new Job();
      return job.read;
    },
    poll: () => ({ url: endingIn(url, `/${encodeURIComponent(job.id)}`) }),
  };
}

/** As the application's own page does it. */
function byQueue(server: Server, app: GradioApp): Dialogue {
  const { url, agent, session } = server;
  let uploaded: Json | undefined;
  const api = endingIn(baseOf(url, ENDPOINT), `${app.prefix}/queue`);
  const results = new URL(endingIn(api, '/data'));
  results.searchParams.set('session_hash', session);
  let steps: Step[] = [];
  let job = new Job();

  function join(step: Step): WireRequest {
    return {
      url: endingIn(api, '/join'),
      body: { data: app.dataFor(step), fn_index: step.index, session_hash: session },
    };
  }

  function begin(): void {
    const [step] = steps;
    job = new Job(step && app.answerPlace(step));
  }

  return {
    async upload(file) {
      uploaded = await upload(server, endingIn(baseOf(url, ENDPOINT), `${app.prefix}/upload`), file);
    },
    request(text, _history, file) {
      steps = app.submit(text, agent, file && uploaded);
      begin();
      return join(steps[0] as Step);
    },
    reader: () => (frame) => {
      const events = job.read(frame);
      if (steps.length === 0 || !events.some(({ type }) => type === 'end')) return events;
      app.keep(steps.shift() as Step, job.data);
      if (steps.length === 0) return events;
      begin();
      return [...events.filter(({ type }) => type !== 'end'), { type: 'pending', state: 'queued' }];
    },
    poll: () => (job.id ? { url: results } : steps[0] && join(steps[0])),
  };
}

/** One call of one function. */
class Job {
  id = '';
  data: unknown[] = [];
  #hasOutput = false;
  #bubbles = 0;

  /** Without `place`, the answer is the first output that holds something. */
  constructor(private readonly place?: number) {}

  readonly read = ({ event, json }: Frame): WireEvent[] => {
    if (event === 'error') return errorIn(at(json, 'error') || string(json) || 'The function failed');
    if (event === 'generating' || event === 'complete') return this.#output(json, event === 'complete');
    const { msg, event_id, success, output, message } = record(json);
    if (msg === undefined && string(event_id)) {
      this.id = string(event_id);
      return [{ type: 'pending', state: 'queued' }];
    }
    if (msg === 'unexpected_error' || msg === 'queue_full') return errorIn(message || msg);
    if (msg !== 'process_generating' && msg !== 'process_completed') return [];
    if (success === false) return errorIn(at(output, 'error') || 'The function failed');
    const data = at(output, 'data');
    if (msg === 'process_completed') return this.#output(data, true);
    // After its first output, the queue sends only what changed.
    const isChange = this.#hasOutput && Array.isArray(data);
    return this.#output(isChange ? data.map((edits, place) => edited(this.data[place], edits)) : data, false);
  };

  #output(data: unknown, isLast: boolean): WireEvent[] {
    if (Array.isArray(data)) this.data = data;
    this.#hasOutput = true;
    const values = this.data.map(valueIn);
    const answer = this.place === undefined ? values.find((value) => value && value !== '') : values[this.place];
    const bubbles = answer === undefined ? undefined : bubblesIn(answer);
    const count = Math.max(this.#bubbles, bubbles?.length ?? 0);
    this.#bubbles = count;
    const events = bubbles
      ? Array.from({ length: count }, (_, at) => eventsOf(bubbles[at] ?? {}, String(at))).flat()
      : [];
    return isLast ? [...events, { type: 'end' }] : events;
  }
}

/** The messages after the user's last, from a text, a message, a list of them, or a list of pairs. */
function bubblesIn(value: unknown): Json[] {
  const list = Array.isArray(value) ? value : [value];
  const last = list.at(-1);
  if (Array.isArray(last)) return [{ content: last[1] }];
  return list
    .slice(list.findLastIndex((each) => at(each, 'role') === 'user') + 1)
    .map((each) => (isRecord(each) ? each : { content: each }));
}

/** A bubble with a title is a thought or a tool's, and no part of the answer. */
function eventsOf({ content, text, metadata }: Json, id: string): WireEvent[] {
  const said = contentText(content ?? text, '\n') || string(at(content, 'text'));
  const title = asText(at(metadata, 'title') ?? '');
  const name = TOOL_TITLE.exec(title)?.[1];
  const shown: WireEvent = { type: 'replace', id, text: title ? '' : said };
  return name ? [shown, { type: 'call', id: `${id} ${name}`, name, arguments: said || undefined }] : [shown];
}

/** Applies a list of `[action, path, value]`. Anything else is the new value itself. */
function edited(value: unknown, edits: unknown): unknown {
  const isEdit = (edit: unknown): edit is [unknown, unknown[], unknown] => Array.isArray(at(edit, 1));
  if (!Array.isArray(edits) || !edits.every(isEdit)) return edits;
  return edits.reduce((current, [action, path, given]) => edit(current, action, path, given), value);
}

function edit(value: unknown, action: unknown, [key, ...rest]: unknown[], given: unknown): unknown {
  if (key === undefined) return action === 'append' ? string(value) + string(given) : given;
  const isHere = rest.length === 0;
  if (Array.isArray(value) && typeof key === 'number') {
    if (isHere && action === 'delete') return value.toSpliced(key, 1);
    if (isHere && action === 'add') return value.toSpliced(key, 0, given);
    return value.map((item, index) => (index === key ? edit(item, action, rest, given) : item));
  }
  if (!isRecord(value) || typeof key !== 'string') return value;
  return { ...value, [key]: isHere && action === 'delete' ? undefined : edit(at(value, key), action, rest, given) };
}
