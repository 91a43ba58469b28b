import { X509Certificate } from 'node:crypto';
import { resolve } from 'node:path';
import { createSecureContext } from 'node:tls';
import { LIMITS } from '../../core/limits.js';
import type { TlsOptions } from '../../core/network.js';
import { messageOf } from '../../util/errors.js';
import { readText } from '../../util/files.js';
import { collect, type Making } from './request.js';

/** Reads the files that `tls` names, and checks them now rather than at the first handshake. */
export function loadTls(settings: TlsOptions | undefined, making: Making): TlsOptions | undefined {
  if (!settings) return undefined;
  const pem = (value: string | undefined): string | undefined =>
    value === undefined || value.includes('-----BEGIN')
      ? value
      : collect(making, () => readText(resolve(making.directory, value), LIMITS.configBytes));
  const check = (field: string, what: string, attempt: () => unknown): void => {
    try {
      attempt();
    } catch (error) {
      making.problems.push({ field: `target.tls.${field}`, message: `is not ${what}: ${messageOf(error)}` });
    }
  };
  const { passphrase, verify } = settings;
  const [ca, cert, key] = [pem(settings.ca), pem(settings.cert), pem(settings.key)];
  making.credentials.add(passphrase);
  if (ca !== undefined) check('ca', 'a certificate in PEM form', () => new X509Certificate(ca));
  if ((settings.cert === undefined) !== (settings.key === undefined)) {
    making.problems.push({ field: 'target.tls', message: 'cert and key go together' });
  } else if (cert !== undefined && key !== undefined) {
    check('key', 'a PEM key that fits cert and passphrase', () => createSecureContext({ cert, key, passphrase }));
  }
  return { ca, cert, key, passphrase, verify };
}
