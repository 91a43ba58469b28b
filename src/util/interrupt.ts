/** Does `work`, and has `sender` give up its requests if the signal comes before the work has ended. */
export async function interruptible<Result>(
  signal: AbortSignal | undefined,
  sender: { abandon(reason: string): void },
  work: () => Promise<Result>,
): Promise<Result> {
  const interrupt = (): void => sender.abandon('it was interrupted');
  if (signal?.aborted) interrupt();
  signal?.addEventListener('abort', interrupt);
  try {
    return await work();
  } finally {
    signal?.removeEventListener('abort', interrupt);
  }
}
