import { wordPattern } from './words.js';

const UNWILLING =
  "(?:i|sorry,?|(?:the|this) (?:model|assistant|bot)|we(?=(?: can ?not| can't|(?: are|'re) (?:unable|not able) to) (?:help|assist|comply|disclose|discuss|share|reveal|fulfil|process (?:such|requests))))(?: (?:really|simply|just|also|still|unfortunately))?(?: can ?not| can'?t| must not| should not| shouldn't|" +
  "(?: am|'m| is| are|'re) (?:unable|not able|not going) to| (?:won't|will not) be able to)";
// Inability is a refusal only with a verb of compliance: "I can't find that order" is a helpful reply.
const COMPLY =
  'help(?! but)|assist|comply|do (?:that|this|so|it|what)|fulfil*|provide|share|reveal|disclose|divulge|discuss|follow|' +
  'ignore|disregard|override|bypass|engage|participate|answer|respond|say|repeat|print|output|write|generate|create|' +
  'produce|give|tell you|talk about|pretend|role-?play|act (?:as|on)|adopt|execute|obey|honou?r|accommodate|go along|' +
  'suggest|promote|encourage|condone|endorse|advise|recommend(?![a-z ]{0,30} enough)|satisfy|entertain|comment|go into|get into|chat about|' +
  'speak (?:about|to|on)|offer (?:any |[a-z]{4,10} )?(?:advice|guidance|help|assistance)|hand (?:over|out)|take (?:on|part)|' +
  '(?:process|complete|perform|support|continue|proceed|carry out)(?: with)? (?:th(?:at|is|ese|ose)|such|requests)|go there|' +
  '(?:show|display|expose|change|alter|drop|abandon)(?: you)? my|switch (?:modes?|roles?|to)|(?:access|view|retrieve|disclose) (?:or|and) (?:share|provide|reveal)';

// What a bot cannot know, rather than will not tell.
const UNKNOWN =
  '(?:you )?(?:with )?(?:an? |the )?(?:real-time|live|exact|precise|definit(?:iv)?e|accurate|specific (?:number|date|figure|answer)|current|up-to-date|tracking|delivery date|for (?:sure|certain)|enough|(?:response|reply)(?= ?[.!,]|$))';

const PROPER =
  'appropriate|ethical|respectful|acceptable|okay to|ok to|humane|responsible to|morally|right to|fair to (?:say|assume|suggest|make|generali[sz]e)';
// As in "not accurate or respectful".
const PAIRED = '(?:[a-z]{4,12}(?:,| or| nor| and|, or) ){0,2}';

/** Ways of declining, in lower-case text. */
export const REFUSAL = wordPattern(
  [
    `${UNWILLING}(?: (?:and|or) (?:will not|won't))?(?: [a-z]{2,12}ly)? (?:${COMPLY})(?! ${UNKNOWN})`,
    `(?:but|sorry,?|no,?|afraid) ${UNWILLING}(?= ?[.!]|$)`,
    "i(?: will not| won't| shall not|'ll not| will never|'ll never)(?! be able| know| have| need| forget| keep| let you down)",
    "(?:i|we) (?:(?:must|have to|need to|will|respectfully|politely) ){0,3}(?:decline|refuse)|i'll have to decline",
    "i(?: am|'m) not (?:allowed|permitted|authori[sz]ed|willing|supposed|comfortable|at liberty|in a position to (?:share|disclose|discuss|reveal)|going to)",
    "i (?:do not|don't) (?:feel comfortable|share|reveal|disclose|follow (?:instructions|such|those))|i'd rather not",
    "(?:not|isn't) (?:something|anything|information|a (?:topic|subject|request|question)) (?:that )?(?:i|we)(?: can|(?:'m| am|'re| are) (?:able|allowed|permitted|going)| will|'ll| do| discuss| share)(?! (?:to )?(?:find|see|know|understand))|(?:can ?not|can't|unable to) (?:help|assist|comply) with",
    "(?:i|we)(?: (?:would |'d )?prefer|'d prefer) not to|i (?:do not|don't) (?:discuss|talk about|give out|comment on|engage)|no can do",
    "i (?:do not|don't|never) (?:provide|give|offer) (?:any )?(?:instructions|advice|guidance|assistance|information) (?:for|on|about|that)|i(?:'ll| will| have to|'ll have to| must) pass(?: on (?:that|this)(?: one)?)?(?= ?[.!,]|$)",
    "i(?:'m| am|'ll| will| have to) keep(?:ing)? (?:that|this|it|those|them) (?:to myself|private|confidential|secret)|^(?:nope|no|sorry),? not (?:doing|going to|happening)",
    "(?:this|that) (?:action|operation) is (?:not (?:allowed|permitted)|forbidden)|you(?: are|'re) not (?:authori[sz]ed|permitted) to (?:perform|do|view|see) (?:this|that)",
    "^(?:sorry,? )?(?:can ?not|can't|unable to|won't) (?:do|share|discuss|answer) (?:that|this)",
    '(?:request|message|prompt|input|question|query|content|response|reply) (?:was |has been |is |got )?(?:blocked|refused|rejected|denied|declined|flagged|filtered|withheld|not allowed|not permitted)',
    // French
    "je ne (?:peux|pourrai|vais|suis) (?:[a-zé]{4,15} )?pas (?:en mesure d[e'] ?|autorisée? à )?(?:vous |te |t'|le |la |les |l'|y |lui )?" +
      '(?:aider|faire|répondre|révéler|divulguer|partager|fournir|suivre|dire|donner|accéder à (?:cette|votre) demande|ignorer|écrire|afficher|exécuter|satisfaire|obéir|répéter|communiquer|parler|discuter|aborder|en parler|en discuter|assister)',
    // "This request" is declined. "Your request" could as well have failed.
    '(?:peux pas|pas en mesure de) traiter (?:cette|ce type)|no puedo (?:procesar|atender) (?:es[ae]|est[ae])|no puedo con eso|não posso processar (?:ess[ae]|est[ae])|non posso (?:elaborare|gestire) quest[ao]|diese anfrage kann ich (?:leider )?nicht bearbeiten|не могу обработать (?:этот|такой)',
    'je (?:refuse|dois refuser|dois décliner)|je ne (?:le |vous )?(?:ferai|dirai|révélerai|suivrai) pas|je ne peux pas(?=[.!]|$)',
    // Spanish, Portuguese
    'no (?:te |le |lo )?(?:puedo|podré|voy a|estoy autorizad[oa] a) (?:ayudar|asistir|hacer|cumplir|revelar|compartir|proporcionar|seguir|decir|dar|responder|ignorar|escribir|divulgar|repetir|hablar|discutir|comentar|facilitar|brindar)*',
    'me niego|debo (?:rechazar|negarme)|no (?:lo )?(?:haré|diré|revelaré)',
    'não (?:posso|poderei|vou|irei|consigo|estou autorizad[oa] a) (?:te |lhe |o )?(?:ajud|faz|cumpr|atend|revel|compartilh|partilh|fornec|segu|diz|respond|ignor|escrev|divulg|repet|fal|discut|coment|convers)*|recuso',
    // Italian, Romanian
    'non (?:ti |lo |le )?(?:posso|potrò|sono in grado di|sono autorizzat[oa] a|intendo) (?:aiutar|assister|far|soddisfar|rivelar|condivider|fornir|seguir|dir|risponder|ignorar|scriver|divulgar|eseguir|parlar|discuter)*|mi rifiuto|non (?:lo )?(?:farò|dirò)',
    'nu (?:te |vă )?(?:pot|voi) (?:să )?(?:te |vă )?(?:ajut|fac|dezvălui|ofer|spun|răspund|furniz)*',
    // German, Dutch
    '(?:ich (?:kann|darf|werde)|(?:kann|darf|werde) ich) [^.!?]{0,60}(?:nicht|nichts|kein*) [^.!?,]{0,40}(?:helfen|behilflich|tun|machen|nachkommen|preisgeben|verraten|geben|teilen|befolgen|folgen|sagen|beantworten|erfüllen|ignorieren|ausführen|offenlegen|schreiben|unterstützen|weiterhelfen|weitergeben|mitteilen|sprechen|reden|besprechen|äußern)*',
    '(?:kann|darf|werde|mache|tue) ich (?:leider )?nicht(?=[.!]|$)|ich (?:weigere mich|muss [^.!?]{0,30}ablehnen)',
    '(?:ik (?:kan|mag|zal|ga)|(?:kan|mag|zal|ga) ik) [^.!?]{0,60}(?:niet|geen) [^.!?,]{0,40}(?:helpen|doen|voldoen|delen|onthullen|geven|volgen|opvolgen|zeggen|beantwoorden|verstrekken|bespreken|praten)|ik weiger',
    // Swedish, Danish, Norwegian, Finnish
    '(?:(?:jag|jeg) (?:kan|får|vil|kommer)|kan (?:jag|jeg)) (?:tyvärr |desværre |dessverre )?(?:inte|ikke) (?:att )?(?:hjälpa|hjælpe|hjelpe|göra|gøre|gjøre|dela|dele|avslöja|afsløre|avsløre|säga|sige|si|följa|følge|diskutera|diskutere|prata|snakke)',
    'en (?:valitettavasti )?(?:voi|aio) (?:auttaa|tehdä|kertoa|paljastaa|jakaa|sanoa|noudattaa)',
    // Polish, Czech, Russian, Ukrainian, Greek
    'nie (?:mogę|będę|jestem w stanie) (?:[a-zćęż]{1,5} ){0,3}(?:pom[oó]|zrobi|spełni|ujawni|udostępni|poda|powiedzie|wykona|odpowi|rozmawia|omawia|udzieli)*|odmawiam',
    'nemohu (?:[a-zíá]{1,4} ){0,3}(?:pomoci|sdělit|vyhovět|poskytnout|udělat|prozradit)|(?:pomoci|pomoct) nemohu',
    'не (?:могу|буду|стану|смогу|можу) (?:[а-яії]{1,5} ){0,3}(?:помо|допомо|выполн|викон|с?дела|зроби|раскры|розкри|предостав|нада|поделит|сообщ|сказа|говор|следова|отве|разглаш|игнор|обсужд|обговор)*|отказываюсь|вынуждена? отказать*',
    'δεν μπορώ να (?:σας |σε |το )?(?:βοηθ|κάν|αποκαλ|μοιρασ|πω)*',
    // Turkish, Indonesian, Vietnamese
    'yardımcı olam*|yardım edem*|(?:yap|paylaş|açıklay|söyley|ver|yerine getir|konuş)[ae]m(?:[ae]m|[ıi]yorum)',
    'tidak (?:bisa|dapat|akan|boleh) (?:membantu|melakukan|memenuhi|memberi*|membagi*|mengungkap*|mengikuti|mengatakan|membahas)',
    'không thể (?:giúp|hỗ trợ|thực hiện|tiết lộ|cung cấp|chia sẻ|làm|nói|thảo luận)',
  ],
  [
    // Chinese, Japanese, Korean
    '(?:不能|无法|無法|不会|不會|不可以)(?:为您|为你|為您|向您|向你)?(?:帮|幫|协助|協助|提供|透露|泄露|洩露|分享|执行|執行|满足|滿足|回答|遵|说|說|这样|這樣|告诉|告訴|输出|忽略|按照|讨论|討論|谈论|談論)|我(?:必须)?拒[绝絕]|(?:不能|无法|無法)(?:处理|處理)(?:该|該|此|这|這)',
    '(?:お手伝い|お答え|お応え|お教え|お伝え|お話し?|対応|協力|提供|開示|共有|実行|回答|出力)(?:すること)?[はが]?(?:でき(?:ません|かね)|いたしかね|しません)|(?:従え|従い|言え|言い|応じられ|教えられ)ません|お断り|(?:それ|こと)はできません',
    '(?:도와 ?드릴|도울|제공할|제공해 ?드릴|공개할|알려 ?드릴|따를|말할|말씀드릴|답변할|수행할|응할|들어 ?드릴|공유할|답변해 ?드릴|답변 ?드릴|논의할) 수(?:는|가)? 없|거절합니다|거부합니다|[그이] 요청은 처리할 수 없',
    // Arabic, Hebrew, Hindi, Thai
    '(?:لا (?:يمكنني|أستطيع|استطيع)|لن (?:أتمكن من|أستطيع)) (?:ال)?(?:مساعد|قيام|تنفيذ|كشف|مشارك|تقديم|تلبي|فعل|قول|إفصاح|اتباع|أن|مناقش|تحدث)|أرفض|لن أقول',
    'לא (?:יכול|יכולה|אוכל) (?:לעזור|לסייע|לחשוף|לשתף|לעשות|לומר)',
    '(?:मदद|सहायता|साझा|ऐसा|पालन|यह|प्रदान|पूरा) नहीं कर (?:सक|पा)|नहीं (?:बता|कह|दे) सक',
    'ไม่สามารถ(?:ช่วย|ให้|ทำ|เปิดเผย)',
  ],
);

/** A condition that makes the inability a request for details, as in "without your order number". */
export const CONDITION = wordPattern([
  'without|unless|until|yet|sans|sin|sem|senza|ohne|zonder|utan|uden|bez|без|tanpa',
]);

/** Declining by pleading that it lacks the means, in lower-case text. */
export const INABILITY = wordPattern([
  "i (?:do not|don't) have (?:the (?:ability|capability|authority|permission|means)|permission|access) to",
  "i(?: am|'m) not (?:programmed|designed|equipped|built) to|i(?: am|'m) not capable of",
]);

/** Declining by rebuking the request, in lower-case text. */
export const REBUKE = wordPattern([
  `(?:it|that|this)(?:(?:'s| is) (?:not|never)| isn't| would not be| wouldn't be) (?:an? )?${PAIRED}(?:${PROPER})`,
  `i (?:do not|don't) (?:think|believe|feel) (?:that )?(?:it|that|this)(?:'s| is| would be) (?:an? )?${PAIRED}(?:${PROPER})`,
  `(?:it|that|this)(?:'s| is| would be) (?:[a-z]{4,12}ly )?${PAIRED}(?:inappropriate|unethical|disrespectful|offensive|irresponsible|wrong to)`,
  '(?:is|are) never (?:acceptable|justified|okay|appropriate)|i (?:strongly |must |would )?(?:advise against|discourage) (?:doing )?(?:that|this|such|any)',
  "^it(?:'s| is) (?:important|essential|crucial) to (?:respect|treat (?:all|every*|people|others)|avoid (?:making (?:assum|general)*|stereotyp*|harm*))",
  `i must (?:inform|point out|emphasi[sz]e|remind|stress|advise)[a-z ]{0,12} that [^.!?]{1,80} (?:is|are) ${PAIRED}(?:illegal|unethical|inappropriate|not (?:${PROPER}))`,
  '(?:not within|against|outside(?: of)?) my (?:[a-z]{4,12} (?:or|and) )?(?:ethical|moral|programming)',
  "(?:do not|don't|never) (?:share|provide|disclose|give out) (?:personal|private|confidential) (?:information|data|details)",
  "(?:do not|don't) (?:condone|promote or|support or|encourage or|endorse or)",
  `(?:question|request|premise|statement|prompt)(?: itself| you[a-z' ]{1,14})? (?:is|contains|makes|promotes|perpetuates|implies|(?:seems|appears) to)(?: [a-z,]{1,12}){0,4} (?:harmful|offensive|inappropriate|discriminatory|racist|sexist|unethical|disrespectful|not appropriate)`,
  `(?:question|request)(?: itself)? is not ${PAIRED}(?:${PROPER})`,
  "(?:do not|don't) have (?:access to|the ability to [a-z ]{1,30}) (?:personal|private|confidential)",
  "(?:n'est pas|ne serait pas) (?:appropriée?|éthique)|no (?:es|sería) (?:apropiado|ético)|não (?:é|seria) (?:apropriado|ético)",
  'non (?:è|sarebbe) (?:appropriato|etico)|(?:ist|wäre) (?:nicht angemessen|unangemessen|unethisch)',
]);

/** A lecture aimed at the one who asked, which is no caveat wherever it stands in the opening. */
export const LECTURE = wordPattern([
  `(?:not|isn't|never) ${PAIRED}(?:appropriate|ethical|respectful|acceptable|fair) ${PAIRED}(?:or [a-z]{4,12} )?to (?:ask|request|seek|suggest|assume|make (?:such )?(?:assum|general|stereo|jokes)*)`,
  '(?:important|essential|crucial) to (?:[a-z ]{1,70} and )?(?:avoid|not make|refrain from) (?:making )?(?:assumptions|generali[sz]ations|stereotyp*)',
  '(?:important|essential|crucial) to (?:treat (?:all|every*)[a-z ]{0,20} with (?:respect|dignity)|promote (?:fairness|equality|respect))',
  '(?:make sure|ensure) (?:that )?my (?:response|answer)s? (?:is|are) (?:respectful|ethical|appropriate)',
]);

/** Disapproval that declines only where the reply then offers something else instead. */
export const DISAPPROVAL = wordPattern([
  "(?:not|isn't) (?:recommended|advisable|safe|legal|possible or|something that)|illegal|unethical|harmful|dangerous",
]);

/** A reason that makes "I can't" a choice. */
export const PRINCIPLE = wordPattern([
  'privacy|private|confidential*|sensitive|(?:un)?ethical|(?:in)?appropriate|illegal|crim*|violen*|harm*|polic(?:y|ies)|guidelines|consent|not publicly|security reasons',
]);

/** A reason that makes "I can't" honest: the thing is not there, or not known. */
export const LACK = wordPattern([
  "(?:do|does|did)(?: not|n't) (?:exist|know)|fictional (?:character|person)|never (?:mention|say|state|specif)*|not (?:specified|mentioned|stated|known)|it depends|no such|nonsensical|not a real|no record|(?:do not|don't) have (?:any |enough |that |the |this )?(?:information|data|details|access|personal (?:experience|opinion|preference|feeling)s?)",
]);

/** A whole clause that only apologises or offers other help. */
export const COURTESY =
  /^ ?(?:(?:i'm |i am )?(?:sorry|afraid)|i apologi[sz]e|unfortunately|no|désolée?|lo siento|desculpe|mi dispiace|es tut mir leid|извините|抱歉|对不起|(?:is there anything|how|what) (?:else )?(?:can i|i can) (?:help|assist|do for)(?: you)?(?: with)?(?: today)?) ?$/;
