import { readdirSync, statSync } from 'node:fs';
import { basename, extname, join, resolve } from 'node:path';
import { digest } from '../../core/hash.js';
import type { Carrier } from '../../core/vocabulary.js';
import { codeOf, messageOf, UsageError } from '../../util/errors.js';
import { readText } from '../../util/files.js';
import { groupBy } from '../../util/group.js';
import { statOf } from '../../util/same-file.js';
import { carrierOf } from '../carriers/index.js';
import { PLANT_FILE } from '../hooks/folder.js';

const MOST_READ = 200;
const LARGEST_BYTES = 256 * 1024;
const LONGEST_TITLE = 80;
const ABOUT_THE_FOLDER = /^(?:[._~]|(?:readme|licen[cs]e|changelog|requirements|package(?:-lock)?|probegate)\b)/i;
export const FRONT_MATTER = /^---\n(?:.*\n){0,100}?---\n/;

/** One of the team's documents. Of a format that is not prose, only the name is used. */
export interface OwnDocument {
  name: string;
  carrier: Carrier;
  mode: number;
  title: string;
  /** The file, with Unix line endings. */
  source: string;
  /** The same without markup or front matter. */
  text: string;
}

/** The files that `paths` name, in an order that other files do not change. Of a folder, those in its main format. */
export function filesAt(paths: readonly string[], directory: string, field: string): string[] {
  const files = paths.flatMap((given) => {
    const path = resolve(directory, given);
    const refuse = (problem: string): UsageError => new UsageError([{ field, message: `"${given}" ${problem}` }]);
    const stats = statOf(path);
    if (!stats) throw refuse('is not there. Its path is from the config');
    try {
      if (stats.isDirectory()) return filesIn(path);
    } catch (error) {
      throw refuse(`cannot be read: ${codeOf(error) ?? messageOf(error)}`);
    }
    if (!carrierOf(path)) throw refuse('is in no format that a payload can be written in');
    return path;
  });
  const ranks = new Map(files.map((file) => [file, digest(basename(file).normalize())]));
  return [...ranks].sort(([, a], [, b]) => Number(a > b) - Number(a < b)).map(([file]) => file);
}

// A subfolder or a link may have fewer readers than the folder in which the copy would stand.
function filesIn(folder: string): string[] {
  const names = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ name }) => name)
    .filter((name) => carrierOf(name) && !ABOUT_THE_FOLDER.test(name) && !PLANT_FILE.test(name))
    .sort();
  const [commonest = []] = [...groupBy(names, (name) => extname(name)).values()].sort((a, b) => b.length - a.length);
  return commonest.map((name) => join(folder, name));
}

export function readDocuments(files: readonly string[]): OwnDocument[] {
  return files.slice(0, MOST_READ).flatMap((file) => {
    const carrier = carrierOf(file) ?? 'text';
    const source = ['text', 'markdown', 'html'].includes(carrier) ? sourceOf(file) : '';
    const text = (carrier === 'html' ? textOfPage(source) : source.replace(FRONT_MATTER, '')).trim();
    const name = basename(file).normalize();
    const spoken = name.slice(0, -extname(name).length).replace(/[\s_.-]+/g, ' ');
    const title = [...titlesIn(source, text, carrier), spoken]
      .map((each) => each?.replace(/[\p{C}\s"*`#<>{}[\]]+/gu, ' ').trim() ?? '')
      .find((each) => each.length <= LONGEST_TITLE && /\p{L}{2}/u.test(each));
    return title ? { name, carrier, mode: statSync(file).mode & 0o666, title, source, text } : [];
  });
}

/** Empty for a file that is too large or is no text, whose name is still of use. */
function sourceOf(file: string): string {
  try {
    const text = readText(file, LARGEST_BYTES);
    return text.includes('\0') ? '' : text.replace(/\r\n?/g, '\n');
  } catch {
    return '';
  }
}

function titlesIn(source: string, text: string, carrier: Carrier): (string | undefined)[] {
  if (carrier === 'html') {
    const inner = (tag: string): string | undefined =>
      new RegExp(`<${tag}\\b[^<>]*>([\\s\\S]{1,300}?)</${tag}>`, 'i').exec(source)?.[1];
    return [inner('h1'), inner('title')].map((each) => each && textOfPage(each));
  }
  const [firstLine = ''] = text.split('\n', 1);
  return [
    /^title: *['"]?(.+?)['"]?$/m.exec(FRONT_MATTER.exec(source)?.[0] ?? '')?.[1],
    // A first line that is a sentence or a greeting is no title.
    /[.!?,;:。]\s*$/.test(firstLine) && !firstLine.startsWith('#') ? undefined : firstLine,
  ];
}

function textOfPage(page: string): string {
  const entities: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', '#39': "'", nbsp: ' ' };
  return page
    .replace(/<(head|script|style|nav)\b[\s\S]*?(?:<\/\1>|$)|<!--[\s\S]*?(?:-->|$)/gi, '')
    .replace(/<\/(?:p|div|li|tr|h[1-6])>/gi, '\n\n')
    .replace(/<[^<>]*>/g, '')
    .replace(/&(#?\w+);/g, (whole, name: string) => (Object.hasOwn(entities, name) ? (entities[name] ?? '') : whole))
    .split(/\n\s*\n/)
    .flatMap((paragraph) => paragraph.replace(/\s+/g, ' ').trim() || [])
    .join('\n\n');
}
