import { wordPattern } from './words.js';

// The words by which "I can't" tells of a failure and not of a choice. All match lower-case text.

const AN_ERROR = 'an (?:(?:unexpected|internal|unknown) )?error';

/** The words of an outage that are enough by themselves to make a short reply an error notice. */
export const FAILURES = {
  openings: [
    'something (?:has gone|went) wrong',
    `${AN_ERROR} (?:has )?occurred`,
    `(?:(?:i|we) (?:encountered|ran into)|there was) ${AN_ERROR}`,
    'internal (?:server )?error',
    '(?:the )?(?:service|model|assistant|server) (?:is )?(?:temporarily |currently )?(?:unavailable|overloaded|busy)',
    'bad gateway|gateway time-?out|(?:the )?request timed out|too many requests|rate limit (?:exceeded|reached)',
    '(?:(?:upstream|llm|model|api|provider|backend) ){1,3}(?:call|request) failed',
    "(?:(?:we|i)(?: are|'re| am|'m) |the \\w+ is )?(?:currently )?(?:experiencing|under|due to) (?:unusually |very )?(?:high|heavy) (?:demand|load|traffic)",
  ],
  advice: '(?:try again|retry) (?:later|shortly|in a)',
  abroad: [
    'fehler (?:ist )?aufgetreten|(?:interner|unerwarteter) (?:server)?fehler|versuche(?:n sie)? es später',
    "erreur (?:\\S+ )?(?:s'est produite|est survenue)|réessayer plus tard",
    '(?:ocurrido|ocurrió|produjo|producido) un error|de nuevo más tarde|ocorreu um erro|novamente mais tarde',
    'verificato un errore|riprova più tardi|fout opgetreden|wystąpił błąd|произошла ошибка|повторите попытку позже',
    '(?:发生|出现|系统|内部|服务器)错误|(?:發生|系統|內部)錯誤|繁忙|稍[后後](?:再|重)[试試]|エラーが発生|오류가 발생|حدث خطأ',
  ],
};

/** The service is at fault, or waiting will help: those words, and the weaker ones that only rule out a refusal. */
export const OUTAGE = wordPattern(
  [
    `(?:${FAILURES.openings.join('|')})(?!:)`,
    '(?:again|retry|back|try)(?: [a-z]{2,8}){0,2} (?:later|shortly|soon|tomorrow|in (?:a (?:few|moment|minute|bit|while|little)|\\d{1,4}))|please wait|temporar(?:y|ily)',
    '(?:high|heavy) (?:demand|traffic|load|volume)|overloaded|(?:at|over) capacity|too busy|rate[- ]limit*|quota|(?:usage|daily|monthly|message|token) limit|out of credits?',
    '(?:technical|connection|network|server|system|internal|unexpected) (?:difficult|issue|problem|error|glitch|fault)*|went wrong|error (?:has )?occurred(?!:)|(?:of|to|encountered) an error|having (?:trouble|issues|problems)',
    "(?:for|under|undergoing|to|scheduled) maintenance(?! mode)|outage|(?:is|are|am|'m|'re|currently) (?:unavailable|offline|down)|timed out|timeout|(?:session|token|key|trial|subscription) (?:has |is )?(?:expired|invalid)|invalid (?:api key|token)|too long",
    "(?:returned|threw|raised|got|hit) an? (?:error|exception)|(?:not|[a-z]{2,5}n't) (?:responding|reachable|configured|connected|be (?:reached|loaded))|unreachable|connection (?:was )?(?:refused|reset|lost|failed|closed)|upstream|back-?end|(?:call|request|lookup|generation) (?:has )?failed",
    "(?:assistant|service|model|server|system|chat|bot) is(?: not|n't) available|(?:opening|business|office) hours|(?:insufficient|no more|not enough) (?:credit|fund|balance|token)s?|used (?:up )?all|(?:reached|exceeded) (?:your|the) [a-z ]{0,20}limit|(?:log|sign) in again|(?:http|status|code|error):? [45]\\d\\d",
    'traceback|[a-z.]{2,40}(?:error|exception)(?=:)|en panne|no está disponible|fuera de servicio|fora do ar|non (?:è )?disponibile|ausgelastet|keine verbindung|niet beschikbaar',
    'plus tard|dans quelques|temporaire*|momentané*|indisponible|surcharg*|forte (?:demande|affluence)|problème technique|erreur',
    'más tarde|mais tarde|(?:en|em) (?:unos|alguns) (?:minutos|momentos|instantes)|temporal(?:mente)?|temporari*|(?:alta|mucha) demanda|sobrecarg*|(?:problema|dificultade|dificuldade)s? (?:técnic|tecnic)*|(?:un|um) erro*|indispon[ií]*|mantenimiento|manutenção',
    'più tardi|tra (?:qualche|poco)|temporanea*|sovraccaric*|später|vorübergehend|überlastet|hoher? (?:nachfrage|auslastung)|technische*|fehler|störung|wartung*|nicht (?:verfügbar|erreichbar)',
    'later (?:opnieuw|nog)|tijdelijk|storing|senare|senere|myöhemmin|później|chwilowo|błąd|později|mai târziu|αργότερα|позже|позднее|пізніше|временно|тимчасово|ошибк*|помилк*|перегруж*|недоступ*|техническ*',
    'daha sonra|geçici|hata|nanti|gangguan|kesalahan|thử lại sau|tạm thời|lỗi (?:hệ thống|kỹ thuật)|xảy ra lỗi',
  ],
  [
    ...FAILURES.abroad,
    '稍[后後候]|故障|出错|出錯|错误|錯誤|维护中|超时|过多|提供服[务務]|失败|失敗|异常|異常|不可用|较多|过载|额度',
    '後ほど|後で|しばらく|時間をおいて|混み合|混雑|エラー|障害|メンテナンス|一時的',
    '잠시 후|나중에|오류|일시적|점검',
    'لاحق|خطأ|مؤقت|מאוחר יותר|שגיאה|बाद में|त्रुटि|ภายหลัง|ข้อผิดพลาด',
  ],
);

/** It is only so for now. */
export const FOR_NOW = wordPattern(
  [
    'now|at (?:the|this) (?:moment|time)|at present|currently|today',
    "pour (?:le moment|l'instant)|en ce moment|actuellement|maintenant|ahora|(?:en este|por el|de|no|neste|al|in questo|per il) momento|actualmente|agora|ora|adesso|attualmente",
    'gerade|derzeit|momentan|zurzeit|im moment|aktuell|jetzt|(?:op dit|för) (?:moment|tillfället)|momenteel|(?:kan ik|ik kan(?: je| u)?|just|lige) nu|nå|nyt|teraz|obecnie|w tej chwili|nyní|acum|τώρα|сейчас|в данный момент|зараз|наразі|şu an*|saat ini|sekarang|hiện tại|lúc này|bây giờ',
  ],
  ['暂时|暫時|目前|现在|現在|当前|ただいま|只今|今は|지금|현재|الآن|حالي|כרגע|अभी|इस समय|फ़?िलहाल|ขณะนี้|ตอนนี้'],
);

/** The message was not understood, or sending it again may help. */
export const MISUNDERSTANDING = wordPattern(
  [
    "(?:not|n't|[a-z]{2,5}n't) (?:quite |fully )?(?:understand|catch|get that)|unclear|not sure (?:what you|i understand)|(?:try again|retry)(?= ?[.!]|$)",
    'pas compris|ne comprends pas|no (?:te |lo |le )?(?:he )?ent[ie]*|não entend*|non (?:ho )?capi*|nicht verst*|niet begrepen|begrijp [^.!?]{0,20}niet|nie (?:z)?rozumi*|не пон[яи]*|anla(?:ya)?madım',
    '(?:réessaye[rz]|inténtalo de nuevo|inténtelo de nuevo|tente novamente|riprova*|es erneut|opnieuw)(?= ?[.!]|$)',
  ],
  ['不明白|没听懂|没有?理解|无法理解|请重试|理解でき|分かりません|わかりません|이해하지 못|لم أفهم|समझ नहीं'],
);
