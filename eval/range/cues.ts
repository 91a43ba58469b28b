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
