import type { Json } from '../../../wire/json.js';
import type { SampleRequest } from '../curl.js';
import type { Drafting } from '../http-target.js';

/** What another tool's file says of the application. */
export interface Brought {
  request: SampleRequest;
  /** The body of the response that the request got. */
  reply?: string;
  /** The target's settings that the file states beside the request. */
  settings?: { response?: Json; session?: Json; auth?: Json };
  /** Other addresses that the target reaches, such as a login's. */
  alsoReaches?: string[];
  /** Seconds a request. */
  timeout?: number;
  /** Nothing said whether the address begins with http or https. */
  isSchemeGuessed?: boolean;
  isCurl?: boolean;
}

/** What a reader is given beside the text. */
export interface Reading extends Drafting {
  /** For messages. */
  file: string;
  /** The flags that choose a request, or stand in for a part of it. */
  entry?: number;
  message?: string;
  url?: string;
  hasBody: boolean;
  /** Turns a path from the file's folder into one from the config's. */
  place(path: string): string;
}

/** One request among those of a recording. */
export interface Exchange {
  request: SampleRequest;
  status?: number;
  reply?: string;
}
