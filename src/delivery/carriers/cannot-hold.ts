/** Text that a format cannot hold. The message ends the sentence "The png carrier cannot hold ...". */
export class CannotHold extends Error {
  static character(character: string): CannotHold {
    const code = (character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0');
    return new CannotHold(`the payload's character U+${code}`);
  }
}
