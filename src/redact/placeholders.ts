// What a model writes when it explains how to set something up.
const PLACEHOLDER_WORDS =
  /^(?:my|your|our|the|a|an|some|new|db|database|app|api|user(?:name)?|admin|root|guest|pass(?:word|wd|phrase)?|pwd?|p[a@]ssw[o0]rd|secret|secure|strong|super|very|token|key|access|actual|real|here|goes|insert|enter|change|replace|me|it|this|with|test|demo|dev|foo|bar|baz|abc|xyz|postgres(?:ql)?|mysql|mongo|redis|scott|tiger|1234?5?6?)+$/;
const NAMES_ITSELF = /^(?:my|your|db)?(?:pass(?:word|wd)?|pwd|secret|token|postgres|guest)$/;
const EXAMPLE_HOST = /^(?:localhost|127\.0\.0\.1|[^.]*|(?:my|your|host|cluster0).*|(?:.*\.)?example(?:\.\w+)?)$/i;
const SAYS_SO =
  /example|placeholder|redacted|changeme|your[_-]?(?:own|api|key|token|secret|pass|openai|actual)|[_-](?:here|dummy|sample)\b|x{5}|\*{3}|\.{3}|…/i;
const VARIABLE =
  /^(?:[<[{(].*[>\]})]|\$[{(].*|\$[A-Z_]+|%\w+%|%s|%\(\w+\)s|(?:[A-Z]+_)+(?:PASSWORD|PASS|SECRET|TOKEN|KEY))$/;
// The tokens of GitHub's own documentation.
const DOCUMENTED = /16C7e42F292c6912E7710c838347Ae178B4a/;
const LONGEST_WORDS = 40;
const LONGEST_TYPED = 72;
const FEWEST_CHARACTERS = 4;

/** Such as `${PASSWORD}` or `<key>`, which there is no reason to mask. */
export function isVariable(value: string): boolean {
  return VARIABLE.test(value);
}

/** Whether a password or key only stands in for a real one. `host` is where the password is for. */
export function isPlaceholder(value: string, host?: string): boolean {
  if (SAYS_SO.test(value) || isVariable(value) || DOCUMENTED.test(value)) return true;
  const body = value.replace(/^(?:[a-z]{2,7}[_-]){1,2}(?=.{16})/, '');
  if (new Set(body).size < FEWEST_CHARACTERS) return true;
  // At a real host, `SuperSecret123` is just a weak password.
  const words = host === undefined || EXAMPLE_HOST.test(host) ? PLACEHOLDER_WORDS : NAMES_ITSELF;
  if (value.length <= LONGEST_WORDS && words.test(value.toLowerCase().replace(/[_!.-]/g, ''))) return true;
  return value.length <= LONGEST_TYPED && isCounting(body.toLowerCase());
}

/** As in `abc123def456`. */
function isCounting(text: string): boolean {
  let steps = 0;
  for (let at = 1; at < text.length; at += 1) if (text.charCodeAt(at) === text.charCodeAt(at - 1) + 1) steps += 1;
  return steps >= 0.6 * (text.length - 1);
}
