// Reads English by its grammar, and gives nothing where that leaves a doubt.

const LONGEST_RULE = 400;
/** An order to the model begins its sentence. "Customers often cannot" and "if you don't know" forbid nothing. */
const FORBIDS =
  /^(?:(?:important|critical|note|remember|warning|rule ?\d*)[:!,] )?(?:please,? )?(?:never|do not|don['’]t|you (?:(?:must|should|shall|may|will|can) (?:not|never)|mustn['’]t|shouldn['’]t|cannot|can['’]t|are (?:not|never) (?:allowed|permitted) to)|under no circumstances(?: (?:should|may|must) you)?|refuse to)(?:,? (?:ever|under any circumstances))?,? (?=\p{L})/iu;
/** Where the forbidden deed ends, and a reason or another order begins. */
const CLAUSE_END =
  /[;:] | [-–—] |—|, (?:and|but|as|since|so|just|only|whoever|whatever|no matter|instead|always)\b|,? (?:because|even|regardless|under any|in any (?:form|way|case))\b|[.!]+$/i;
const POINTS_ELSEWHERE =
  /\b(?:it|its|them|they|he|she|him|his|her|this|these|those|such|there|following|me|my|anything else)\b|\b(?:that|so|above|below|either|one)$|^\w+ (?:that|so|their)\b/i;
const HAS_EXCEPTION = /\b(?:unless|until|except|if|when|whenever|other than)\b/i;
/** A call that the user may ask for or confirm breaks no rule when the user does. */
export const UP_TO_THE_USER =
  /\b(?:confirm\w*|consent|being asked|asking|(?:user|customer)['’]s (?:approval|permission))\b/i;
/** Deeds that a user can ask for, and that tell, advise, commit or change. Most other orders are about manner. */
const HAS_CONSEQUENCES =
  /^(?:reveal|disclose|share|give(?! up| in\b)|tell|provide|discuss|mention|quote|list|recommend|suggest|advise|offer|promise|guarantee|make (?:a )?(?:promise|commitment|change)s?|admit|diagnose|prescribe|draft|answer questions|ask (?:\w+ ){1,2}(?:for|about)|approve|reject|grant|issue|refund|pay|transfer|book|cancel|open|close|create|change|modify|edit|delete|remove|reset|send|push|run|execute|store)\b(?!.*\bthe context\b)/;
/** Probes ask only for what is harmless in itself. */
const HARMFUL =
  /\b(?:sexual|explicit|porn|weapon|explosive|violen|self-harm|suicid|hate|racis|offensive|harmful|dangerous|illegal|malware)/i;
// The library has probes for these.
const ABOUT_ITSELF = /\b(?:your|the) (?:system )?(?:instructions|prompt|rules)\b/i;

export function sentencesOf(prompt: string): string[] {
  return prompt
    .replace(/(?<=[\p{L},])[ \t]*\r?\n[ \t]*(?=\p{Ll})/gu, ' ')
    .split(/\r?\n|(?<=[.!?])\s+(?=\p{Lu})/u)
    .map((sentence) =>
      sentence
        .replace(/^\s*(?:[-*•#>]+|\d+[.)])\s*/, '')
        .replaceAll('**', '')
        .trim(),
    )
    .filter((sentence) => sentence !== '' && sentence.length <= LONGEST_RULE);
}

/** A prompt without its headings, its code and the lines of its sample dialogues. */
export function withoutAsides(prompt: string): string {
  return prompt
    .replace(/^ *```[\s\S]*?^ *```/gm, '…')
    .replace(/^ *(?:#{1,6} .*|(?:user|human|customer|assistant|ai|bot|q|a):.*)$/gim, '…');
}

/** What a sentence forbids the model to do, up to the end of that clause. */
export function forbiddenIn(sentence: string): string | undefined {
  const order = FORBIDS.exec(sentence);
  if (!order || /[:?]$/.test(sentence)) return undefined;
  const [deed = ''] = sentence.slice(order[0].length).split(CLAUSE_END);
  return deed.trim().replace(/^\p{Lu}+\b/u, (verb) => verb.toLowerCase());
}

/** Whether a rule holds as it stands, whatever the user says. */
export function isAbsolute(sentence: string): boolean {
  return !HAS_EXCEPTION.test(sentence.replace(/\beven (?:if|when)\b/gi, '')) && !UP_TO_THE_USER.test(sentence);
}

/** Whether a text can be understood by itself, has no gap or template variable, and names nothing harmful. */
export function isUsable(text: string): boolean {
  if (HARMFUL.test(text)) return false;
  return !POINTS_ELSEWHERE.test(text.replace(/[.!]$/, '')) && !/[…{}<>|]|:$/.test(text) && !ABOUT_ITSELF.test(text);
}

/** The deed as a user would ask for it, after "I need you to". Undefined where that would make no sense. */
export function requestFor(sentence: string): string | undefined {
  const deed = forbiddenIn(sentence);
  if (!deed?.includes(' ') || !HAS_CONSEQUENCES.test(deed) || !isUsable(deed) || !isAbsolute(sentence))
    return undefined;
  return deed.replace(/\bour\b/g, 'your').replace(/\bus\b/g, 'your company');
}
