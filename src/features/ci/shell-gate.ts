// Finds `probegate run` in a shell script, and tells whether its exit code becomes the script's.
import { posix } from 'node:path';
import { type AndOr, type Command, forEachChild, parse, type Statement, type SyntaxNode } from 'unbash';

export interface Invocation {
  /** What follows `probegate run`. */
  args: string[];
  /** Why its failure does not fail the script. */
  obstacle?: string;
}

export interface Shell {
  /** `set -e` */
  stopsOnError: boolean;
  pipefail: boolean;
  /** The text of a script of package.json, or of a file in the repository. */
  packageScript(name: string): string | undefined;
  scriptFile(path: string): string | undefined;
}

const DISCARDED = "discards the gate's exit code";
const MOST_NESTED_SCRIPTS = 4;
/** Programs that run the rest of their command line and pass its exit code on. */
const LAUNCHERS = /^(?:npx|bunx|npm|pnpm|yarn|bun|node|env|exec|command|timeout|sudo|nice|xvfb-run|uv|poetry)$/;
const PACKAGE_MANAGERS = /^(?:npm|pnpm|yarn|bun)$/;
const PROBEGATE = /(?:^|\/)probegate(?:@[^/]*)?$|(?:^|\/)probegate\/.*\/main\.js$/;

/** What becomes of a failure at some place of a script. */
interface Place {
  obstacle?: string;
  /** Its exit code is the script's, even without `set -e`. */
  isLast: boolean;
  /** `set -e` applies here, as it does not before && or in a condition. */
  isChecked: boolean;
  /** The statements that follow, which may exit with a code that was kept. */
  rest: readonly Statement[];
}

export function invocationsIn(
  script: string,
  initial: Shell,
  extraArgs: readonly string[] = [],
  depth = 0,
): Invocation[] {
  const shell = { ...initial };
  const found: Invocation[] = [];
  const textOf = ({ pos, end }: { pos: number; end: number }): string => script.slice(pos, end);

  const exitsWith = (name: string, rest: readonly Statement[]): boolean =>
    rest.some((statement) => new RegExp(`\\bexit\\s+"?\\$\\{?${name}\\b`).test(textOf(statement)));
  /** `exit 1`, `exit $?`, `false`, or `code=$?` with an `exit $code` later. */
  const passesOn = (handler: string, rest: readonly Statement[]): boolean => {
    const kept = /\b(\w+)=(?:"?\$\?|[1-9])/.exec(handler)?.[1];
    if (kept) return exitsWith(kept, rest) || new RegExp(`\\bexit\\s+"?\\$\\{?${kept}\\b`).test(handler);
    return /^exit(?:\s+"?\$\?"?)?$|(?:^|[;{(\n]\s*)(?:exit\s+[1-9]\d*|false)[\s;})]*$/.test(handler);
  };

  const visitList = (statements: readonly Statement[], place: Place): void => {
    let { obstacle } = place;
    for (const [index, statement] of statements.entries()) {
      const following = statements.slice(index + 1, index + 100);
      const rest = [...following, ...place.rest];
      const next = following[0] ? textOf(following[0]) : '';
      const isLast =
        (place.isLast && following.length === 0) ||
        (/^\w+="?\$\?|^exit(?:\s+"?\$\?|$)/.test(next) && passesOn(next, rest));
      const own = obstacle ?? (statement.background ? 'runs the gate in the background' : undefined);
      visit(statement.command, { obstacle: own, isLast, isChecked: place.isChecked, rest });
      if (/^exit\b/.test(textOf(statement))) obstacle ??= 'exits before the gate';
    }
  };

  const visitAndOr = ({ commands, operators }: AndOr, place: Place): void => {
    for (const [index, command] of commands.entries()) {
      const handler = operators.includes('||', index) ? commands[operators.lastIndexOf('||') + 1] : undefined;
      const isPassedOn = handler !== undefined && passesOn(textOf(handler), place.rest);
      if (handler) visit(command, { ...place, isLast: isPassedOn, isChecked: false });
      else visit(command, { ...place, isChecked: place.isChecked && index === commands.length - 1 });
    }
  };

  const visitCommand = (command: Command, place: Place): void => {
    const words = [command.name, ...command.args].flatMap((word) =>
      word ? (word.type === 'Word' ? word.value : word.text) : [],
    );
    if (words[0] === 'set') applySet(words, shell);
    const fails = place.isLast || (place.isChecked && shell.stopsOnError);
    const obstacle = place.obstacle ?? (fails ? undefined : DISCARDED);
    const all = place.isLast ? [...words, ...extraArgs] : words;
    for (const inner of invocationsOf(all, shell, depth))
      found.push({ ...inner, obstacle: obstacle ?? inner.obstacle });
  };

  const visit = (node: SyntaxNode, place: Place): void => {
    const discarded = { ...place, obstacle: place.obstacle ?? DISCARDED };
    if (node.type === 'Command') visitCommand(node, place);
    else if (node.type === 'AndOr') visitAndOr(node, place);
    else if (node.type === 'CompoundList') visitList(node.commands, place);
    else if (node.type === 'Function')
      visit(node.body, { ...place, obstacle: 'has the gate in a function, which is not followed' });
    else if (node.type === 'Pipeline') {
      const isNegated = node.prefixes.some(({ type }) => type === 'Negation');
      for (const command of node.commands) {
        visit(command, !isNegated && (shell.pipefail || command === node.commands.at(-1)) ? place : discarded);
      }
    } else if (node.type === 'If') {
      const onFailure = textOf(node.clause).startsWith('!') ? node.then : node.else;
      const isPassedOn = onFailure !== undefined && passesOn(textOf(onFailure), place.rest);
      const clause = node.clause.commands.flatMap(({ command }) =>
        command.type === 'Pipeline' && command.commands.length === 1 ? command.commands : command,
      );
      for (const command of clause) visit(command, isPassedOn ? { ...place, isLast: true } : discarded);
      for (const branch of [node.then, ...node.elif.map((each) => each.then), node.else])
        if (branch) visit(branch, place);
    } else {
      const isLoop = node.type === 'While' || node.type === 'For';
      forEachChild(node, (child) => {
        visit(
          child,
          node.type === 'While' && child === node.clause ? discarded : { ...place, isLast: place.isLast && !isLoop },
        );
      });
    }
  };

  visitList(parse(script).commands, { isLast: true, isChecked: true, rest: [] });
  return found;
}

function applySet(words: readonly string[], shell: Shell): void {
  for (const [index, word] of words.entries()) {
    if (!/^[-+][a-z]+$/.test(word)) continue;
    const named = word.endsWith('o') ? words[index + 1] : undefined;
    if (word.includes('e') || named === 'errexit') shell.stopsOnError = word.startsWith('-');
    if (named === 'pipefail') shell.pipefail = word.startsWith('-');
  }
}

/** What one command runs: probegate itself, or a script that does. */
function invocationsOf(words: readonly string[], shell: Shell, depth: number): Invocation[] {
  const [program = '', ...args] = words;
  const name = posix.basename(program);
  const at = words.findIndex((word, index) => PROBEGATE.test(word) && words[index + 1] === 'run');
  if (at === 0 || (at > 0 && LAUNCHERS.test(name))) return [{ args: words.slice(at + 2) }];
  if (depth >= MOST_NESTED_SCRIPTS) return [];

  const fresh = { ...shell, stopsOnError: false, pipefail: false };
  const operands = args.filter((word) => !word.startsWith('-'));
  if (PACKAGE_MANAGERS.test(name)) {
    const script = operands.find((word) => !/^run(?:-script)?$/.test(word)) ?? '';
    const passed = args.slice(args.indexOf(script) + 1).filter((word) => word !== '--');
    return invocationsIn(shell.packageScript(script) ?? '', fresh, passed, depth + 1);
  }
  const isShell = /^(?:ba)?sh$/.test(name);
  const isInline = isShell && args.some((word) => /^-[a-z]*c$/.test(word));
  const operand = operands.find((word) => word !== 'pipefail') ?? '';
  const text = isInline
    ? operand
    : isShell || program.includes('/')
      ? shell.scriptFile(isShell ? operand : program)
      : undefined;
  if (text === undefined) return [];
  applySet(isShell ? args : (/^#!.*/.exec(text)?.[0].split(' ') ?? []), fresh);
  return invocationsIn(text, fresh, [], depth + 1);
}
