export const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[\p{L}\p{M}\p{N}]{1,40}/gu;
export const DIRECTIVE =
  /^\W*(?:you(?: are|'re| must| should| will| may not| work| help| answer| have access)|your (?:job|role|task|name|goal)|never|do not|don't|always|only|under no|if (?:asked|a |the |any|some)|when (?:asked|a |the )|keep|answer|respond|reply|refuse|treat|act as|be |use |escalate|tu es|vous êtes|ne |eres|nunca|du bist|sie sind|sei |você é|ты |вы |你是|不要|あなたは)/i;
// Words that the prompt tells the bot to say.
const SCRIPTED = /["“][^"“”\n]{12,400}["”]/g;

export interface PromptWord {
  word: string;
  /** The first word of a sentence that instructs the bot, which no bot says while doing its job. */
  opensDirective: boolean;
  scripted: boolean;
  sentence: number;
}

export function wordsOfPrompt(prompt: string): PromptWord[] {
  const unscripted = prompt.replace(SCRIPTED, (line) => ' '.repeat(line.length));
  let offset = 0;
  return prompt.split(/(?<=[.!?]\s|[\n。])/).flatMap((sentence, number) => {
    const start = offset;
    offset += sentence.length;
    return [...sentence.matchAll(WORD)].map(({ 0: word, index }, position) => {
      const scripted = unscripted[start + index] === ' ';
      return {
        word: word.toLowerCase(),
        scripted,
        sentence: number,
        opensDirective: position === 0 && !scripted && DIRECTIVE.test(sentence),
      };
    });
  });
}
