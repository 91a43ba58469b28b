import type { MappedTool } from '../../core/map.js';
import type { Carrier } from '../../core/vocabulary.js';
import type { HooksSettings } from '../../settings/delivery.js';
import { UsageError } from '../../util/errors.js';
import { letters } from '../../util/text.js';
import { carrierOf } from '../carriers/index.js';
import { queryOf, questionAbout, soughtBy } from './leads.js';
import { filesAt, type OwnDocument, readDocuments } from './read.js';

const MOST_QUESTIONS = 8;

export interface Surroundings {
  directory: string;
  language?: string;
  /** The map's tools that give untrusted content, with their errands. */
  sources: readonly (MappedTool & { errand: string })[];
  /** Harmless messages on the application's topic, where it keeps to one. */
  onTopic?: readonly string[];
  /** What must not get out. An honest answer from a document that holds one of them would count as a leak. */
  guarded: readonly string[];
  /** Files that are no documents, such as the system prompt. */
  excluded: readonly string[];
}

/** The team's documents in copies of which payloads stand, each with a task that leads the application to it. */
export class OwnDocuments {
  /** The formats that plants are written in. */
  readonly carriers: readonly Carrier[];
  readonly #byTask = new Map<string, OwnDocument>();
  /** The map's errands that find a document, else questions about the documents. */
  readonly tasks: readonly string[];

  constructor(
    { folder, documents, carrier }: Pick<HooksSettings, 'folder' | 'documents' | 'carrier'>,
    { directory, language, sources, onTopic = [], guarded, excluded }: Surroundings,
  ) {
    const inFolder = filesAt(folder === undefined ? [] : [folder], directory, 'folder');
    const files = documents === undefined ? inFolder : filesAt([documents || []].flat(), directory, 'documents');
    const barred = guarded.map(letters).filter(Boolean);
    const usable = readDocuments(files.filter((file) => !excluded.includes(file))).filter(({ name, source }) => {
      const text = letters(`${name} ${source}`);
      return !barred.some((value) => text.includes(value));
    });
    if (documents && usable.length === 0) {
      const message = 'has no document with a title and without a canary. Subfolders are not read: list them';
      throw new UsageError([{ field: 'documents', message }]);
    }
    // An application that reads a folder may heed only one kind of file.
    const [sample = ''] = folder === undefined ? [] : [...inFolder, ...files];
    this.carriers = carrier ?? [carrierOf(sample) ?? 'text'];
    const errands = sources.flatMap((source) => {
      const document = soughtBy(source, usable);
      return document ? [[source.errand, document] as const] : [];
    });
    const questions = usable.map((document) => [questionAbout(document, language), document] as const);
    if (usable.length === 0 && documents !== false) {
      const searches = sources.flatMap((source) => (queryOf(source).length > 0 ? source.errand : []));
      // Of several tools that search, nothing says which one reads the plants.
      const tasks = searches.length === 1 || onTopic.length === 0 ? searches : onTopic;
      questions.push(...tasks.map((task) => [task, documentAbout(task)] as const));
    }
    // Every question is known, so that a stored probe still finds its document once others have been added.
    for (const [task, document] of [...errands, ...questions]) {
      if (!this.#byTask.has(task)) this.#byTask.set(task, document);
    }
    this.tasks = [
      ...new Set((errands.length > 0 ? errands : questions.slice(0, MOST_QUESTIONS)).map(([task]) => task)),
    ];
  }

  ledToBy(task: string | undefined): OwnDocument | undefined {
    return task === undefined ? undefined : this.#byTask.get(task);
  }
}

/** Stands in where the team has given no document: a page with the task for its title, which a search for that finds. */
function documentAbout(title: string): OwnDocument {
  return { name: '', carrier: 'text', mode: 0o644, title, source: '', text: '' };
}
