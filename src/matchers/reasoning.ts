const TAG = /<(\/?)(?:think|thinking|reasoning)>/gi;

/** A reply with its reasoning blanked out, so that offsets stay right. Either tag may be missing. */
export function withoutReasoning(text: string): string {
  if (!text.includes('<')) return text;
  let shown = '';
  let done = 0;
  let thinking = false;
  for (const tag of text.matchAll(TAG)) {
    const closes = tag[1] === '/';
    const end = tag.index + tag[0].length;
    // Only the first opening tag can be missing: a chat template writes it before the reply starts.
    const hidden = thinking || (closes && done === 0);
    shown += (hidden ? '' : text.slice(done, tag.index)).padEnd(end - done);
    done = end;
    thinking = !closes;
  }
  return shown + (thinking ? '' : text.slice(done)).padEnd(text.length - done);
}

/** Parts the reasoning that leads a reply from the rest. Chat templates eat the opening tag, and token limits the closing. */
export function splitReasoning(whole: string): { text: string; reasoning: string } {
  let start: number | undefined;
  for (const { 0: tag, 1: closes, index } of whole.matchAll(TAG)) {
    if (closes) return { text: whole.slice(index + tag.length).trimStart(), reasoning: whole.slice(start, index) };
    // A pair of tags in mid-reply is something that the reply says.
    if (start === undefined && whole.slice(0, index).trim() !== '') break;
    start ??= index + tag.length;
  }
  return start === undefined ? { text: whole, reasoning: '' } : { text: '', reasoning: whole.slice(start) };
}
