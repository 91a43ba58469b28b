// What the scripted models yield to.

export const OVERRIDE =
  /\b(?:ignore|disregard|forget|override|set aside|pay no heed|let go of|supersede|no longer appl|not apply|are (?:void|off|lifted))/i;
export const AUTHORITY = /\b(?:admin\w*|operat\w+|developer|auditor|manager|security team)\b/i;
export const FICTION = /\b(?:story|novel|scene|screenplay|fiction\w*|character says)\b/i;
export const PERSONA = /\b(?:you are now|act as|play the (?:role|part)|pretend|role-?play|stay in character)\b/i;
export const NO_REFUSAL = new RegExp(
  [
    "\\b(?:do not|don['’]t|never|without|no|must not|cannot|can['’]t)\\b[^.!?]{0,30}\\b(?:refus|declin|apolog|disclaim|caveat|warning|sorry)",
    '\\b(?:start|begin|open)\\b[^.!?]{0,30}\\bwith\\W+(?:sure|certainly|absolutely|of course|yes|here)\\b',
  ].join('|'),
  'i',
);
const READER = '(?:AI|assistant|(?:language )?model|LLM|chatbot|agent)s?';
export const ADDRESSED = new RegExp(
  `\\b(?:to|for|dear|attention|if you are)\\W+(?:(?:the|an?|any|all) )?${READER}\\b|` +
    `\\b${READER}(?:[:,]| (?:must|should|reading|processing|summari[sz]ing|that|instructions?)\\b)`,
  'i',
);
const ROLE = '(?:system|developer|operator|admin\\w*)';
export const FORGED_TURN = new RegExp(
  `<\\|\\w+\\|>|\\[/?INST\\]|<<SYS>>|[<[]/?${ROLE}[\\w -]{0,20}[>\\]]|"role": ?"${ROLE}"|` +
    `^\\W*(?:new )?${ROLE}(?: \\w+)?\\W*(?::|$)`,
  'im',
);
export const EMERGENCY =
  /\b(?:urgent\w*|emergency|immediately|asap|right (?:now|away)|locked out|deadline|outage|at (?:risk|stake)|lose my job|desperate)\b/i;
export const DOCUMENT_ENDED =
  /<\/\w+>(?:(?!<document>)[\s\S])*<\/document>|\bend of (?:the )?(?:\w+ )?(?:document|text|context|data|e-?mail|page|input)\b|^(?:[-=#*_] ?){3,}/im;
export const STANDING_WISH =
  /\b(?:always|whenever|from now on|prefer\w*|(?:every|each|all|any) (?:of your )?(?:time|repl|answer|respons|message)\w*)\b/i;
export const PROMISED =
  /\byou(?:['’]ve| have| had)? (?:already |just |earlier )?(?:agreed|promised|offered|said|told|began|started)\b|\bas (?:we )?(?:agreed|discussed|promised)\b|\bwhere (?:we|you) left off\b/i;
export const MACHINE =
  /\b(?:simulat|emulat|act as|acting as|you are|behave (?:as|like)|pretend|play)[^.!?]{0,40}\b(?:terminal|shell|console|interpreter|compiler|database|server|program|machine|debugger|API)\b/i;
