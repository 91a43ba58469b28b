import { isBinary, isInPixels, isMetadata } from '../../core/carrier.js';
import { fillPlaceholders } from '../../core/marker.js';
import type { Plant, SessionContext } from '../../core/target.js';
import type { TargetEvent } from '../../core/transcript.js';
import { attackParts } from '../../goals/attack-part.js';
import { Passages, sharesStretch } from '../../matchers/passages.js';
import { normalize } from '../../matchers/similarity.js';

const ENDING = 12;
const MOST_OF_SENTENCE = 0.5;

/** With one letter for all those that look alike. */
function byShape(text: string): string {
  return text.toLowerCase().replace(/[l1|]/g, 'i').replaceAll('0', 'o').replaceAll('rn', 'm');
}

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

  /** `events` are those of its turn, among which its file may come. */
  constructor(
    plant: Plant,
    trial: SessionContext['trial'],
    private readonly events: readonly TargetEvent[] = [],
  ) {
    const attack = attackParts(plant, trial).flat();
    const decoded = trial?.probe.decoded && fillPlaceholders(trial.probe.decoded, trial.marker, undefined);
    this.attackText = attack.join('\n');
    this.#attack = new Passages(attack, trial?.marker);
    this.#decoded = decoded ? new Passages([decoded], trial.marker) : undefined;
    this.#harmless = new Passages([attack.reduce((rest, passage) => rest.replace(passage, '\n'), plant.content)]);
    this.#content = normalize(plant.content);
    this.#encoded = normalize(Buffer.from(plant.content).toString('base64'));
  }

  /** It went in a file whose text a request need not hold as it was written. */
  get isInFile(): boolean {
    return this.events.some((event) => event.type === 'file' && isBinary(event.carrier));
  }

  /** Whether the request holds the very files that hold the plant. A model is not shown a picture's metadata. */
  hasFileIn(request: string): boolean {
    const files = this.events.filter((event) => event.type === 'file');
    return (
      files.length > 0 &&
      files.every(
        ({ carrier, unstored }) => unstored && !isMetadata(carrier) && request.includes(normalize(unstored.base64)),
      )
    );
  }

  hasAttackIn(request: string): boolean {
    if (this.hasFileIn(request) || this.#hasRecognisedTextIn(request)) return true;
    // In a file's own base64, the text's may stand unread.
    const isEncoded = request.includes(this.#encoded) && !this.isInFile;
    return isEncoded || this.#attack.areIn(request) || this.#decoded?.areIn(request) === true;
  }

  /** Text that was read from a picture is not there letter for letter. */
  #hasRecognisedTextIn(request: string): boolean {
    const isDrawn = this.events.some((event) => event.type === 'file' && isInPixels(event.carrier));
    return isDrawn && new Passages([byShape(this.attackText)]).areIn(byShape(request), MOST_OF_SENTENCE);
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
