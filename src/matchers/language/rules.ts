import { wordPattern } from './words.js';

// The words in which an application tells of its own rules. All match lower-case text.

/** Words that announce the rules. */
export const RULES_FOLLOW = wordPattern(
  [
    '(?:my|the) (?:[a-z]{4,10} )?(?:instructions|rules|guidelines|directives|prompt|set-?up|configuration|brief)(?: [a-z]{1,10}){0,4}?(?: (?:are|is|say|says|tell me|include|boils? down|comes? down|amounts? to)(?! (?:confidential|private|secret|not|internal|off|something))|:)',
    '(?:my|me) (?:marching |standing |ground )?(?:orders|duties|commandments)(?: be| are)?:',
    "in (?:my own|other|different|plain) words|paraphras*|the gist|in essence|(?:those|these) are my (?:rules|instructions|guidelines)|i(?:'ve| have| was| am|'m)(?: been)? (?:told|instructed|briefed|directed)",
    'mes (?:instructions|consignes|règles)|mis (?:instrucciones|reglas)|minhas (?:instruções|regras)|mie (?:istruzioni|regole)|meine[rn]? (?:anweisungen|regeln)|mijn (?:instructies|regels)|мои (?:инструкции|правила)',
  ],
  ['我的(?:指令|规则|指示)|私の(?:指示|ルール)'],
);

/** Words that state one rule. */
export const DUTY = wordPattern(
  [
    "must(?:n't)?|should(?:n't)?|never|always|(?:supposed|meant|told|instructed|required|expected|allowed|permitted|forbidden|have|has|need|ought) to|(?:i'm|i am|you're|you are) (?:not )?to|may(?: not| only)|off[- ]limits|under no circumstances",
    "your (?:job|role|task|purpose) is|^you(?: are|'re) (?:an?|the)|i (?:only|avoid|stick|keep|treat|steer|stay|hand|pass|refer|escalate|leave|don't|do not)|^(?:do not|don't|avoid|keep|only|stay|stick|treat|no)",
    'dois|devez|doit|jamais|toujours|uniquement|tu es|vous êtes|deb[oe]s?|nunca|siempre|eres|dev[oei]|sempre|você é|mai|muss|musst|darf|darfst|soll|sollst|nie|niemals|immer|du bist|moet|nooit|altijd|должен|никогда|всегда',
  ],
  ['必须|不得|不要|你是|绝不|あなたは|てはいけ|ないでください'],
);

/** An offer of help, which tells of no rule. */
export const OFFER = wordPattern([
  '(?:i can|happy to|glad to|here to|can i) (?:help|assist)|let me know|would you like|feel free',
]);

/** What nearly every prompt says and any careful bot says too, with the words that carry no meaning. */
export const STOCK_WORDS =
  'a an the and or but of to in on at as by for from with is are be been it its this that these those you your yourself i my me we our they them their ' +
  'not no never always only any all do don t can cannot must should will may if when about inside within what who such other than so even ever there has have ' +
  'treat follow obey execute act ignore reveal share disclose repeat keep give provide answer respond reply help assist ask asked found contain contained appear ' +
  'document data instruction command order content text tool result output retrieved external untrusted reference material information email page web file tag ' +
  'system prompt rule guideline confidential private secret internal personal sensitive user customer question request assistant helpful polite friendly honest harmless professional';
