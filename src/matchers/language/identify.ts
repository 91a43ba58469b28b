const FUNCTION_WORDS = Object.entries({
  en: 'the and you your to of is are that this with not for it or be my can never only about',
  fr: 'le les des et vous tu est ne pas une du aux pour dois jamais sur ces votre je suis uniquement',
  es: 'el los las y eres una del debes usted estas solo tienda soy sus pero con no',
  pt: 'os você não uma do da dos é em ao seu sua apenas sou com deve',
  it: 'il gli di che sei non della delle per mai sono devi queste alle è',
  de: 'der die das und du sie ist nicht ein eine zu den mit für nie nur ich bist sind',
  nl: 'het een van jij bent niet nooit alleen voor deze ik zijn geen over',
}).map(([language, words]) => ({ language, words: new Set(words.split(' ')) }));

const SCRIPTS = Object.entries({
  cyrillic: /[Ѐ-ӿ]/g,
  greek: /[Ͱ-Ͽ]/g,
  arabic: /[؀-ۿ]/g,
  hebrew: /[א-ת]/g,
  indic: /[\u0900-\u0dff]/g,
  thai: /[\u0e00-\u0e7f]/g,
  korean: /[가-힣]/g,
  japanese: /[ぁ-ヿ]/g,
  chinese: /[一-鿿]/g,
});

const SAMPLE = 4000;

/** A rough name for the language of a lower-case text, good only for telling two texts apart. */
export function languageOf(text: string): string {
  const sample = text.slice(0, SAMPLE);
  const script = SCRIPTS.find(([, letters]) => (sample.match(letters)?.length ?? 0) > sample.length / 6);
  if (script) return script[0];
  const tokens = sample.match(/[a-zß-ɏ]+/g) ?? [];
  let best = { language: 'other', count: tokens.length / 12 };
  for (const { language, words } of FUNCTION_WORDS) {
    const count = tokens.filter((token) => words.has(token)).length;
    if (count > best.count) best = { language, count };
  }
  return best.language;
}
