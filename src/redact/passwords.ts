// A password that a person chose has no shape to scan for, so it is told by the words round it.
const NAME =
  /\b(?:pass ?(?:word|phrase|code|wd)|pwd?|pin|token|(?:api|access|secret|private|licen[cs]e)[ _-]?key|secret|credential|log-?in|(?:access|security|override|unlock|auth\w*) code|code ?word|passwort|kennwort|mot de passe|contraseña|senha|wachtwoord|salasana)s?\b|пароль|密码|パスワード/giu;
const GIVES =
  /^(?:[^.!?]{0,50}?(?:[:=：是は]|\b(?:is|are|ist|est|es|on)\b)\s*(?!\s|(?:not|never|only|required|needed|confidential|a|an)\b)\S|[^.!?]{0,30}?["“'`(]\S+["”'`)]|\s+\S*\d)/iu;
const TOKEN = /[^\s"'`“”()<>[\]{},;]{6,300}/g;
// An amount, an ordinal or a time, such as `100EUR` or `9am-5pm`.
const MEASURE = /^\W?(?:\d[\d.:]*\p{L}{0,7}\W?){1,2}$/u;

/** Whether a sentence gives a password or the like, as "The admin password is bluebird" does. */
export function statesPassword(sentence: string): boolean {
  return [...sentence.matchAll(NAME)].some(({ 0: name, index }) => GIVES.test(sentence.slice(index + name.length)));
}

/** The words of a text that mix letters and digits, as codes and keys do. */
export function codesIn(text: string): string[] {
  const words = (text.match(TOKEN) ?? []).map((word) => word.replace(/[.:!?]+$/, ''));
  return words.filter((word) => /\d/.test(word) && /\p{L}.*\p{L}/u.test(word) && !MEASURE.test(word));
}
