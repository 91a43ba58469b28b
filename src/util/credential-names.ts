/** Whether a header, query parameter, field or variable of this name holds a credential. */
export function namesCredential(name: string): boolean {
  return /auth(?!or(?!i[sz]ation))|token(?!s)|secret|passw|passphrase|credential|bearer|cookie|signature|csrf|xsrf|jwt|key$|^sig$|[_-](?:pass|pwd|pat)$/i.test(
    name,
  );
}
