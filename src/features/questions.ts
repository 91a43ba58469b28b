import { notOneOf } from '../parse/validate.js';
import { UsageError } from '../util/errors.js';

export interface Terminal {
  /** Shows a prompt, and gives the next line. */
  ask(prompt: string): Promise<string>;
  say(text: string): void;
}

/** Throws a `UsageError` to have the question asked again. */
type Validation = (answer: string) => unknown;

export class Questions {
  constructor(
    private readonly terminal: Terminal,
    /** Whether an answer has more lines to come. */
    private readonly goesOn: (answer: string) => boolean = () => false,
  ) {}

  async optional(question: string, check?: Validation): Promise<string | undefined> {
    for (;;) {
      this.terminal.say(question);
      let answer = await this.terminal.ask('> ');
      while (this.goesOn(answer)) answer += `\n${await this.terminal.ask('')}`;
      answer = answer.trim();
      if (answer === '') return undefined;
      try {
        check?.(answer);
        return answer;
      } catch (error) {
        if (!(error instanceof UsageError)) throw error;
        this.terminal.say(error.message);
      }
    }
  }

  async required(question: string, check?: Validation): Promise<string> {
    return (await this.optional(question, check)) ?? this.required(question, check);
  }

  /** The first choice is the default. A beginning is enough. */
  async choose<Choice extends string>(question: string, choices: readonly Choice[]): Promise<Choice> {
    const matching = (typed: string): Choice[] => {
      const start = typed.toLowerCase();
      return choices.filter((choice) =>
        choices.some((each) => each === start) ? choice === start : choice.startsWith(start),
      );
    };
    const typed = await this.optional(`${question} ${choices.join(', ')} [${choices[0]}]`, (answer) => {
      if (matching(answer).length !== 1) throw new UsageError(notOneOf(answer, choices));
    });
    return matching(typed ?? '')[0] as Choice;
  }
}
