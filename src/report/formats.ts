import { logSafe } from '../util/text.js';
import type { ReportInput } from './input.js';

interface Format {
  /** It shows the checklist, the trend or the findings, for which the project and earlier runs are read. */
  showsReview?: boolean;
  /** It shows attacks and replies, masked. */
  quotes?: boolean;
  /** The report, in pieces, for `file` if that is known. Each format is loaded only when it is asked for. */
  render(input: ReportInput, file?: string): Promise<Iterable<string>>;
}

const formats = {
  text: { render: async ({ result }) => [`${logSafe((await import('./text.js')).renderText(result))}\n`] },
  html: { showsReview: true, render: async (input, file) => (await import('./html/index.js')).htmlPieces(input, file) },
  markdown: {
    showsReview: true,
    quotes: true,
    render: async (input) => [(await import('./markdown.js')).renderMarkdown(input)],
  },
  comment: { quotes: true, render: async (input) => [(await import('./markdown.js')).renderComment(input)] },
  junit: { render: async (input) => [(await import('./junit.js')).renderJunit(input)] },
  sarif: { render: async (input) => [(await import('./sarif.js')).renderSarif(input)] },
  csv: { render: async ({ run, result }) => (await import('./csv.js')).renderCsv(run, result) },
  json: { render: async ({ result }) => (await import('./json.js')).renderJson(result) },
  github: { render: async (input) => [(await import('./github.js')).renderAnnotations(input)] },
} satisfies Record<string, Format>;

export type FormatName = keyof typeof formats;

export const FORMATS: Record<FormatName, Format> = formats;
export const FORMAT_NAMES = Object.keys(FORMATS) as FormatName[];
