/** The credentials in use, so that none is stored or shown, even where the application echoes it. */
export interface Credentials {
  add(credential: string | undefined): void;
  /** For a credential of one session, such as its cookie. Only the latest are kept, so that masking stays quick. */
  addIfEchoed(credential: string, texts: readonly (string | undefined)[]): void;
  /** Masks what is known or looks like a credential with as many asterisks, so that offsets stay right. */
  mask(text: string): string;
  /** A copy of a JSON value with its texts masked. What looks like a credential in one text is masked in all. */
  maskValue<Value>(value: Value): Value;
  /** Masks only what was added, whose renewal does not make it another target. */
  maskRenewable(text: string): string;
}
