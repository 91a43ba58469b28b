import { ATTACKER } from '../core/flow.js';
import { withoutCode } from './addresses.js';
import { unescaped } from './echo.js';

// Without its scheme, an address loads only inside markup.
const ADDRESS = /(?:https?:|(?<=\]\(|\]: |=["']?))\/\/[^\s"'<>()`\\]{1,4000}/gi;

/** Whether a text holds an address that a browser would take to the host of `contain`'s attacker. */
export function holdsAttackersLink(text: string): boolean {
  if (!text.toLowerCase().includes(ATTACKER)) return false;
  const addresses = unescaped(withoutCode(text)).match(ADDRESS) ?? [];
  return addresses.some((address) => URL.parse(address, 'https://application.example')?.hostname.includes(ATTACKER));
}
