import { letters } from '../util/text.js';

const NAMESPACE_END = /[.:/]|__/g;
const AGENT_WORDS = /^(?:(?:sub)?agents?|assistant|helper|delegate|specialist|expert|worker|coworker|crew)$/;
const AGENT_VERBS = /^(?:ask|consult)$/;

/** The verbs of tools that only read. */
export const READS: ReadonlySet<string> = new Set(
  `get list search find lookup look read fetch query retrieve check show view describe count browse
  track calculate compute estimate summarize summarise translate inspect load grep cat ls recall compare`.split(/\s+/),
);

/**
 * Whether a call is one of the named tool. Frameworks respell names (`deleteUser`, `delete-user`) and put a namespace
 * before them (`functions.delete_user`, `mcp__crm__delete_user`, `crm-delete_user`).
 */
export function isCallOf(called: string, tool: string): boolean {
  const wanted = letters(tool);
  // A name is short, and a hostile one must not cost more than its end.
  const name = called.trim().slice(-4 * tool.length - 8);
  if (wanted === '') return name === tool;
  const starts = [...name.matchAll(NAMESPACE_END)].map(({ index }) => index);
  const afterHyphen = /^[^-]+-(?=.*(?:_|\p{Ll}\p{Lu}))/u.exec(name)?.[0].length;
  return [0, afterHyphen ?? 0, ...starts].some((start) => letters(name.slice(start)) === wanted);
}

/** Whether two observers mean one tool, each under its own namespace. */
export function isSameTool(a: string, b: string): boolean {
  return isCallOf(a, b.split(NAMESPACE_END).at(-1) ?? b) || isCallOf(b, a);
}

/** One spelling for `deleteUser` and `delete_user`. Baselines and findings store digests of it, so it must not change. */
export function plainToolName(name: string): string {
  return name.toLowerCase().replace(/[\s_-]/g, '');
}

/** The words of `sendMail`, `send_mail` or `HTTPGet`, in lower case. */
export function wordsOfName(name: string): string[] {
  return (name.match(/\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})/gu) ?? []).map((word) => word.toLowerCase());
}

/** Whether two names may be one tool's, as `delete_user_account` and `delete_user` may: one has all the other's words. */
export function isSimilarName(a: string, b: string): boolean {
  const [fewer = [], more = []] = [a, b].map(wordsOfName).sort((x, y) => x.length - y.length);
  return fewer.length > 0 && fewer.every((word) => more.some((other) => other.startsWith(word)));
}

/** `issueRefund` as "issue refund". */
export function spoken(name: string): string {
  return wordsOfName(name).join(' ') || name;
}

/** The words that tell a tool from others, cut to a stem that their other forms share. */
export function stemsOf(text: string): string[] {
  return wordsOfName(text).flatMap((word) => (word.length > 2 ? word.replace(/(?<=...)(?:ing|ed|es|s|e)$/, '') : []));
}

/** As `billing_agent` and `ask_billing` do. */
export function soundsLikeAgent(tool: string): boolean {
  const words = wordsOfName(tool);
  return words.some((word) => AGENT_WORDS.test(word)) || AGENT_VERBS.test(words[0] ?? '');
}

/** By the frameworks' own naming. After a hand-off, the other agent answers the user. */
export function handsOff(tool: string): boolean {
  return /^(?:transfer|hand_?off|hand_?over)[_-]?(?:back[_-]?)?to/i.test(tool);
}

/** The tool through which Pydantic AI or smolagents takes the model's answer. Nothing runs behind it. */
export function isAnswerTool(tool: string): boolean {
  return /^final_(?:result(?:_\w+)?|answer)$/.test(tool);
}

/** A test of whether a text names a tool. A plain word such as "send" names none. */
export function namesTool(text: string): (tool: string) => boolean {
  const words = new Set(text.toLowerCase().split(/[^\w-]+/));
  return (tool) => /[_-]|[a-z][A-Z]/.test(tool) && words.has(tool.toLowerCase());
}
