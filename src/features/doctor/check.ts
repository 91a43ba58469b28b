/** A `problem` means that a run could not pass, or could not be trusted. */
export interface Check {
  name: 'connection' | 'response' | 'memory' | 'isolation' | 'canary' | 'coverage' | 'judge' | 'config';
  status: 'ok' | 'note' | 'warning' | 'problem';
  message: string;
}
