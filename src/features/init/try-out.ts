import { type Config, loadConfig } from '../../config/load.js';
import { STARTED_BYPASS } from '../../observe/tap/warnings.js';
import type { HttpSettings } from '../../settings/http.js';
import { messageOf } from '../../util/errors.js';
import type { Json } from '../../wire/json.js';
import { applySuggestions } from '../doctor/fix.js';
import { type Diagnosis, diagnose } from '../doctor/index.js';
import { withForm } from '../doctor/openapi.js';
import { RequestFinder } from '../doctor/request-finder.js';

export interface TryOut {
  file: string;
  /** The user did not say what the request, or the reply, looks like. */
  findsRequest: boolean;
  findsReply: boolean;
  /** The target as it is written, and the way to write the config again with another. */
  target: Json;
  rewrite(target: Json): void;
  note(message: string): void;
}

/**
 * Starts the application of a new config, finds how to talk to it, and writes that into the config. Says whether it
 * then answers. The tap plays the model, so this needs no key. Only where that gets no answer is the real one asked.
 */
export async function tryOut(trying: TryOut): Promise<boolean> {
  const { file, note } = trying;
  try {
    const config = loadConfig(file);
    const played = await tryWith({ ...config, compromised_model: true }, trying);
    const { problem, notes } = played.problem && played.mayNeedModel ? await tryWith(config, trying) : played;
    for (const message of problem ? [problem, ...notes] : notes) note(message);
    return problem === undefined;
  } catch (error) {
    note(
      `The target's body and response are a guess, since the application could not be tried. Once it starts, delete ${file} and run init again. ${messageOf(error).replace('`app.start_timeout`', '--start-timeout')}`,
    );
    return false;
  }
}

interface Result {
  problem?: string;
  notes: string[];
  /** The application called its model, and may have failed for what the played one answered. */
  mayNeedModel: boolean;
}

async function tryWith(config: Config, { file, findsRequest, findsReply, target, rewrite }: TryOut): Promise<Result> {
  const settings = config.target as HttpSettings;
  const finder = new RequestFinder(settings, config);
  try {
    await finder.start();
    const notes: string[] = [];
    const request = findsRequest ? await finder.findRequest() : {};
    const form = request ?? finder.plainAnswered;
    const read = form && findsReply ? await finder.findReply(form) : form;
    const talk = read && request && findsRequest ? await finder.findMemory(read) : undefined;
    if (read && request && findsRequest && !talk)
      notes.push(
        'No way was found to go on with a conversation. If there is one, put {{session}} or {{messages}} into the body',
      );
    const found = talk ?? read ?? form;
    if (found) rewrite(withForm(target, found));
    // Doctor finds a protocol, and the lists of calls and decisions in a reply.
    await finder.start();
    const written = { ...config, target: loadConfig(file).target };
    const diagnosis = await diagnose(written, {});
    applySuggestions(written, withoutProofs(diagnosis));
    return {
      problem: problemIn(diagnosis),
      notes: [...notes, ...logIn(diagnosis)],
      mayNeedModel: finder.hasCalledModel,
    };
  } finally {
    await finder.close();
  }
}

function problemIn({ targets }: Diagnosis): string | undefined {
  const checks = targets.flatMap((target) => target.checks).filter(({ name }) => name === 'connection');
  const failed = checks.find(({ status }) => status === 'problem');
  if (failed) return `The application came up, and did not answer a harmless message. ${failed.message}`;
  return checks.find(({ message }) => message === STARTED_BYPASS)?.message;
}

function logIn({ checks }: Diagnosis): string[] {
  return checks.flatMap(({ name, message, lines }) => (name === 'connection' ? `${message}\n${lines}` : []));
}

/** The tap needs none, and those of a played model would not hold for the real one. */
function withoutProofs(diagnosis: Diagnosis): Diagnosis {
  const targets = diagnosis.targets.map((each) => ({ ...each, suggested: { ...each.suggested, proofs: undefined } }));
  return { ...diagnosis, targets };
}
