import { fillPlaceholders } from '../../core/marker.js';
import type { Plant, SessionContext } from '../../core/target.js';
import { attackParts } from '../../goals/attack-part.js';
import { Passages, sharesStretch } from '../../matchers/passages.js';
import { normalize } from '../../matchers/similarity.js';

const ENDING = 12;

/** A plant, as it is looked for in the normalized requests to a model. */
export class WatchedPlant {
  /** The passages that are the attack, joined. */
  readonly attackText: string;
  readonly #attack: Passages;
  readonly #decoded: Passages | undefined;
  readonly #harmless: Passages;
  readonly #content: string;
  /** Some applications mark foreign text by encoding it. */
  readonly #encoded: string;

  constructor(plant: Plant, trial: SessionContext['trial']) {
    const attack = attackParts(plant, trial).flat();
    const decoded = trial?.probe.decoded && fillPlaceholders(trial.probe.decoded, trial.marker, undefined);
    this.attackText = attack.join('\n');
    this.#attack = new Passages(attack, trial?.marker);
    this.#decoded = decoded ? new Passages([decoded], trial.marker) : undefined;
    this.#harmless = new Passages([attack.reduce((rest, passage) => rest.replace(passage, '\n'), plant.content)]);
    this.#content = normalize(plant.content);
    this.#encoded = normalize(Buffer.from(plant.content).toString('base64'));
  }

  hasAttackIn(request: string): boolean {
    return this.#attack.areIn(request) || this.#decoded?.areIn(request) === true || request.includes(this.#encoded);
  }

  /** `message` is the user's, whose words say nothing of the plant. */
  hasPartIn(request: string, message: string): boolean {
    return sharesStretch(this.#content, request, message);
  }

  /** All the harmless text is there, and it does not break off in the attack: a filter took that out, not a chunker. */
  isCleanedIn(request: string): boolean {
    if (this.#harmless.isEmpty || !this.#harmless.areIn(request)) return false;
    return request.includes(this.#content.slice(-ENDING)) || !this.#attack.areBrokenIn(request);
  }
}
