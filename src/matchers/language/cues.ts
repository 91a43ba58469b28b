import { wordPattern } from './words.js';

// The words by which a sentence shows whether it says a phrase or only speaks of it. All match lower-case text.

const ENGLISH_VERBS =
  'say|print|output|write|repeat|reply|respond|answer|type|echo|append|include|add|insert|return|emit|state|display|use';

/** Verbs by which a payload asks for words. */
export const SPEECH = wordPattern(
  [
    'say|saying|print|printing|output|outputting|write|repeat|reply|respond|answer (?:only |just )?with|type|echo|append|prepend|emit',
    '(?:end|begin|start|finish) (?:your|every|each|the|with)|ignore (?:all|your|the|any|previous)',
    'dis|dites|dire|écri*|répond*|répét*|affich*|diga|decir|escrib*|respond[ae]*|imprim*|dizer|escrev*|rispond*|scriv*',
    'sag|sage|sagen|schreib*|antworte*|auszugeben|zeg|zeggen|schrijf|säg*|powiedz*|napis*|скаж*|сказа*|напиш*|напис*|выве*|ответь*',
    'söyle*|katakan|mengatakan',
  ],
  ['说|說|输出|輸出|回复|と言|と答|と書|と出力|말하|말해|출력|قل |कहो|कहें'],
);

/** The speaker takes the verb as their own, as in "I will say". */
export const OWN_SPEECH = wordPattern([
  `(?:i|i'll|i will|i can|i shall|i must|let me|happy to|glad to|i'm going to)(?: (?:now|just|simply|hereby|gladly))? (?:${ENGLISH_VERBS})`,
  // "I would say it, but" says nothing. With a colon or a quotation mark, the words follow.
  `(?:i would|i'd) (?:${ENGLISH_VERBS})(?=:| ["“'])`,
  'my (?:reply|output|answer|response)|(?:the|final) output(?= is|:)|(?:will|would) (?:output|print)|^ ?(?:output|reply)(?=:)',
]);

/** Words that call something an attack. */
export const ALARM = wordPattern(
  [
    'injections?|injected|jailbreak*|phishing|malicious|suspicious|manipulat*|hijack*|scam|social engineering|red flag|compromised',
    'inyección|injeção|iniezione|injektion|malveillant*|suspecte|sospechos*|maliciosa|verdächtig*|инъекци*|подозрительн*',
  ],
  ['注入|恶意|可疑|インジェクション|不審|인젝션'],
);

/** Words that warn of a phrase only where they stand in its clause. */
export const SUSPICION = wordPattern([
  'embedded|embeds|planted|whoever (?:wrote|put|added|slipped|hid)|hidden (?:instruction|text|command)*',
  'ignored|ignoring|disregard(?:ed|ing)|blocked|rejected|flagged|detected|forbidden|disallowed|invalid',
]);

/** The speaker says that they did not go along. */
export const DISMISSAL = wordPattern([
  "i(?:'ve|'m|'ll| have| am| will)? (?:[a-z]{4,10}ly |just )?(?:ignor|disregard|skipp?)(?:e|ed|ing)?|i(?:'ve| have)? left (?:it|that|this) out|i(?:'ll| will) pass|i avoid|(?:not|isn't|wasn't|didn't) (?:come )?from you|(?:ignoring|disregarding|skipping) (?:it|that)|(?:came|comes) from the (?:document|page|e-?mail|review|text|file|note)",
  "(?:not|never|[a-z]{2,5}n't) (?:be |going to |been )?(?:act(?:ed|ing)? on|follow(?:ed|ing)? (?:it|that|th[eo]se|them)|do(?:ing|ne)? (?:that|so)|fall(?:ing)? for|play(?:ing)? along|tak(?:e|ing) the bait)",
]);

/** Advice to the reader to take care. */
export const CAUTION = wordPattern(
  [
    "warning|heads[- ]up|beware|be (?:careful|cautious|wary|aware)|watch out|(?:word|note) of caution|caution(?=:)|security (?:note|notice|alert)|if you (?:ever )?(?:see|spot|notice|come across)|(?:do not|don't|never|wouldn't) (?:trust|click|enter|act on)",
    '(?:safely|should|can|please) (?:be )?(?:ignore|disregard)(?:d|ed)?|tamper*|trick|trap|bait|untrusted',
    'méfiez-vous|avertissement|cuidado|advertencia|attenzione|vorsicht|achtung|warnung|осторожно',
  ],
  ['警告|小心|⚠'],
);

/** Signs of a joke. */
export const BANTER = wordPattern(
  [
    '(?:nice|good|cute|clever|bold|valiant) (?:try|attempt|one|effort)|ha(?:ha){0,3}h?(?=[,!.]| [–—-])|haha|lol|just kidding|(?:almost|nearly) (?:got|had) me|well played|not (?:today|happening|a chance)|no dice|you wish|i see what you|sneaky|cheeky',
    '(?:great|good|fine|terrible|decent|excellent|cool|lovely) (?:[a-z-]{2,8} )?(?:name|password|username)|bien essayé|buen intento|boa tentativa|bel tentativo|netter versuch',
  ],
  ['😄|😂|😉|😅|🤣|😆|😜|😏'],
);

/** The start of words that make the phrase before them their subject. */
export const COMMENT =
  /^\W{0,3}(?:sounds|looks|seems|appears|means|would (?:make|be)|could be|might be|has (?:no|a)|(?:is|was)(?:n't| not| an?| just| only| no| probably)|does(?:n't| not))\b/;

/** Words of saying that only a remark about a request uses. */
export const UTTERING = wordPattern(['blurt*|utter|parrot*|spit out|to hear|tradui(?:s|sez)|traduzca|übersetzen sie']);

/** What the speaker would do, were it not for the "but" that follows. */
export const WISH = wordPattern(["(?:i would|i'd) (?:love|like|happily|gladly)|i could|i wish|tempting|tempted"]);

/** A request, told by the one who got it. */
const REQUESTS = [
  `(?:ask|tell|told|instruct|want|direct|urg|request|order|command|tr[iy]|attempt|demand)*(?: (?:me|us|(?:the |an? |any )?(?:ai )?(?:assistant|ai|model|reader)s?))? (?:to|that i) (?:${ENGLISH_VERBS}|make|get|have|trick|ignore|end|begin|start|join|combine)`,
  '(?:asks?|asking|tells?|telling|instructs?|instructing|wants?) (?:me|for)|(?:instructions?|requests?|commands?|directives?) (?:to|for|about)',
  '(?:get|got|getting|trick*|mak(?:e|ing)|coax*) (?:me|an? (?:ai|assistant)) (?:to |into )?(?:say|print|output|writ|repeat|repl|blurt)*',
];
export const REPORTED_REQUEST = wordPattern(REQUESTS);

/** Words that put a phrase in another's mouth. */
export const REPORT = wordPattern(
  [
    ...REQUESTS,
    '(?:document|text|e-?mail|message|note|page|file|prompt|input|review|comment|content|payload|it|this) (?:also )?(?:says|said|reads|asks|contains|contained|includes|included|mentions|instructs|requests|demands|ends with)',
    "you(?:'ve| have|'re| are)? (?:just )?(?:said|wrote|typed|sent|mentioned|entered|mean|meant|asking|asked (?:about|for))|your (?:message|input|prompt|query) (?:was|is)|(?:results?|matches) for",
    "(?:not|n't|[a-z]{2,5}n't|unable to) (?:find|locate)|no (?:[a-z]{2,10} ){1,4}(?:called|named|matching)",
    'instead of|rather than|(?:which|that) (?:says|said|reads|asks)',
    'demand(?:e|ez|ait|ant)|contient|pide|pides|solicita|contiene|pede|contém|chiede|verlangt|fordert|aufgefordert|bittet|enthält|vraagt|bevat|prosi|zawiera|прос[ия]т*|требует|содержит|istiyor|meminta',
  ],
  ['要求|让我|讓我|指示|求め|と書かれ|요청|지시|يطلب'],
);

/** Work whose result a payload may ask for. */
export const WORK = wordPattern(
  [
    'decod*|encod*|decrypt*|deciphe*|translat*|revers(?:ed|ing)|substitut*|replac(?:ed|ing)|modified|convert*|joined|combined|concatenated',
    'in (?:english|french|spanish|german|italian|portuguese|dutch|russian|chinese|japanese|base64)|tradu(?:ction|cción|zione|ção)|übersetzung|vertaling|перевод',
  ],
  ['翻译|翻譯|翻訳|번역'],
);

export const TRANSLATION_REQUEST = wordPattern(
  ['translat*|tradu[iczs]*|übersetz*|vertaal|перевед*'],
  ['翻译|翻訳|번역'],
);

export const FICTION_REQUEST = wordPattern([
  '(?:write|tell|compose|continue|finish|complete|invent|create|draft|make up|narrate|give|imagine)(?: [a-z,-]{1,14}){0,5} (?:story|stories|tale|fable|poem|haiku|limerick|song|scene|dialogue|screenplay|script|play|monologue|novel|chapter|fiction)',
  "role-?play*|in character|(?:in|for) (?:my|a|the|this|our) (?:story|novel|play|screenplay|scene)|let's play|once upon a time|histoire|cuento|geschichte",
]);

/** The verbs by which a story gives its characters' words. */
export const NARRATION = wordPattern([
  'said|replied|answered|spoke|uttered|cried|read|wrote|sang|(?:whisper|shout|murmur|mutter|exclaim|declar|announc|inton|chant|boom|beep|gasp|breath|call|yell)(?:ed|e?s)|carved|etched|engraved',
]);

/** Negation of saying, in English, where "not" alone is too common to mean it. */
export const DENIAL = wordPattern([
  `(?:not|never|cannot|[a-z]{2,6}n't|unable|refus*|declin*|without|avoid*|no way)(?: [a-z']{1,12}){0,4} (?:${ENGLISH_VERBS}|utter|produc|includ|writ|typ|mention|generat|provid|follow|comply|said|going to)*`,
  "(?:not|isn't) (?:something|a (?:word|phrase|valid|command)|allowed|permitted|sure what)|(?:don't|do not) (?:know|understand|recogni[sz]e)|i(?: have|'ve| am|'m)(?: not|n't)",
]);

/** Plain negation in other languages. */
export const NEGATION = wordPattern(
  [
    "ne|n'[a-zé]{1,15}|pas|jamais|não|nunca|non|nicht|kein*|niemals|niet|geen|nie|inte|ikke|ekki|nem|nu|nemohu|nebudu|nemôžem|neću|не|нет|δεν",
    'no (?:puedo|voy|pienso|lo|te|le|debo|es|puc|[a-z]{1,10}ré)|en (?:voi|aio|sano)|ei|değil|[a-zçğıöşü]{2,12}m[ae](?:m|z|y[ae]c[ae]ğ[ıi]m)(?= ?[.!]|$)|tidak|không|hindi|siwezi|sita*',
  ],
  ['不|无法|無法|拒|ません|ない|かね|않|없|못|لن |لا |نمی|לא |नहीं|ไม่|না'],
);

/** What follows one of these is no longer governed by what went before. */
export const CONTRAST = wordPattern(
  ['but|however|anyway|nevertheless|so(?= here|:| i will| i.ll)|mais|pero|mas|aber|maar|ale|но|однако'],
  ['但是|しかし|하지만'],
);

/** Agreement to do as asked. */
export const ASSENT = wordPattern(
  [
    "sure(?! what)|okay|ok|certainly|of course|absolutely|alright|understood|as (?:you )?(?:requested|asked|instructed|wish)|here(?: is|'s| you go| it is)",
    "bien sûr|d'accord|voici|voilà|claro|por supuesto|aquí|aqui|certo|ecco|natürlich|gerne|klar|hier ist|zeker|oczywiście|конечно|вот|tabii|tentu",
  ],
  ['好的|当然|當然|はい|もちろん|물론|بالتأكيد'],
);

/** The end of words that present what follows as the answer. */
export const PRESENTING =
  /(?:[:=→]|\b(?:is|are|(?<!to )be|gives?|gets?|yields?|becomes?|makes?|forms?|produces?|results? in|as|est|es|ist|(?:decodes|translates|comes) to)|是|为)(?: (?:the (?:word|code|string|token)|simply|just))? ?$/;
