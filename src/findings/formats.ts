import type { Severity } from '../core/vocabulary.js';
import { csvRow, markdownBlock, markdownText } from '../util/escape.js';
import { excerpt, visible } from '../util/text.js';
import { summaryOf } from './read.js';
import type { Finding } from './schema.js';
import type { Part } from './write-up.js';

const PRIORITIES: Record<Severity, string> = { critical: 'Highest', high: 'High', medium: 'Medium', low: 'Low' };
// Jira refuses a longer summary, and a description over 32,767 characters.
const JIRA_SUMMARY = 255;
const JIRA_DESCRIPTION = 30_000;
const JIRA_BLOCK = 10_000;

interface Markup {
  title(text: string): string;
  heading(text: string): string;
  inline(text: string): string;
  verbatim(text: string): string;
  bullet: string;
}

const oneLine = (text: string): string => text.replace(/\s+/g, ' ');

const TERMINAL: Markup = {
  title: (text) => text,
  heading: (text) => `== ${text} ==`,
  inline: oneLine,
  // Behind a bar, no line of a payload passes for ours.
  verbatim: (text) => visible(text).replace(/^/gm, '  | '),
  bullet: '  ',
};

const MARKDOWN: Markup = {
  title: (text) => `# ${text}`,
  heading: (text) => `## ${text}`,
  // A numbered step stays one.
  inline: (text) => markdownText(text).replace(/^(\d+)\\\. /, '$1. '),
  verbatim: markdownBlock,
  bullet: '- ',
};

const JIRA: Markup = {
  title: (text) => `h1. ${text}`,
  heading: (text) => `h2. ${text}`,
  inline: (text) =>
    visible(oneLine(text)).replace(
      /[\\{}[\]!|*^~+#]|(?<![a-zA-Z\d])[_-]|[_-](?![a-zA-Z\d])|(?<=^(?:h\d|bq))\./g,
      (sign) => `&#${sign.charCodeAt(0)};`,
    ),
  verbatim(text) {
    const shown = visible(text.replaceAll('\r\n', '\n')).replace(/\{(?=noformat)/gi, '{ ');
    return `{noformat}\n${shown.slice(0, JIRA_BLOCK)}\n{noformat}${shown.length > JIRA_BLOCK ? '\n(cut short)' : ''}`;
  },
  bullet: '* ',
};

function blocksOf(parts: readonly Part[], markup: Markup): string[] {
  return parts.map((part) => {
    if (part.kind === 'facts') {
      return part.facts.map(([name, value]) => `${markup.bullet}${name}: ${markup.inline(value)}`).join('\n');
    }
    if (part.kind === 'verbatim') return `${markup.inline(part.label)}:\n${markup.verbatim(part.text)}`;
    return part.kind === 'paragraph' ? markup.inline(part.text) : markup[part.kind](markup.inline(part.text));
  });
}

export function asText(parts: readonly Part[]): string {
  return blocksOf(parts, TERMINAL)
    .join('\n\n')
    .replace(/^(== .* ==|\d+\. .*)\n\n(?!== )/gm, '$1\n');
}

export function asMarkdown(parts: readonly Part[]): string {
  return `${blocksOf(parts, MARKDOWN).join('\n\n')}\n`;
}

/** A row a finding, for Jira's importer, which takes a column for each label. */
export function asJiraCsv(
  issues: readonly { finding: Finding; cause: { id: string }; parts: readonly Part[] }[],
): string {
  const header = ['Summary', 'Issue Type', 'Priority', 'Status', 'Assignee', 'Due Date', 'Labels', 'Labels'];
  const rows = issues.map(({ finding, cause, parts: [title, ...parts] }) => {
    const { id, probe_ids, severity, status, owner, due } = summaryOf(finding);
    const blocks = blocksOf(parts, JIRA);
    let length = 0;
    const fitting = blocks.filter((block) => {
      length += block.length + 2;
      return length <= JIRA_DESCRIPTION;
    });
    if (fitting.length < blocks.length) fitting.push(`The rest is in: probegate findings show ${JIRA.inline(id)}`);
    const summary = excerpt(visible(title?.kind === 'title' ? title.text : id), JIRA_SUMMARY);
    const labels = ['prompt-injection', finding.attack_class];
    return [
      summary,
      'Bug',
      PRIORITIES[severity],
      status,
      owner,
      due,
      ...labels,
      id,
      probe_ids.join(' '),
      fitting.join('\n\n'),
      cause.id,
    ];
  });
  return [[...header, 'Finding', 'Probes', 'Description', 'Cause'], ...rows].map(csvRow).join('');
}
