import { randomBytes, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { isBinary, wayFor } from '../core/carrier.js';
import { carrierAmong } from '../core/carrier-choice.js';
import { type Plant, type Session, type SessionContext, type Target, TargetError, type Turn } from '../core/target.js';
import { BY_HOOK, type TargetEvent } from '../core/transcript.js';
import type { Carrier, PlantedVector, Vector } from '../core/vocabulary.js';
import { attackParts } from '../goals/attack-part.js';
import type { MemorySettings } from '../settings/delivery.js';
import { messageOf } from '../util/errors.js';
import type { TrialLock } from '../util/trial-lock.js';
import type { Bait } from './bait/index.js';
import type { Visit } from './bait/visits.js';
import { type Carried, carry } from './carriers/index.js';
import { mayBeCut, uncutPieces } from './chunks.js';
import { copyWith } from './documents/copy.js';
import type { Entry, Ledger } from './hooks/ledger.js';
import type { Planter } from './hooks/planter.js';
import { planterOf, plantsOf } from './planted-files.js';
import { type PlantedDocument, sightingIn } from './proof.js';
import { fileEvent, passagesToHide } from './sent-file.js';

const LONGEST_LINGER_S = 10;
const OTHER_PASSAGES =
  'The application showed passages of a planted document without its attack, which is no proof of delivery. Return each retrieved passage in full, retrieve more or larger chunks in staging, or set `tap`';
const ID_ALONE =
  'The application read a planted document, and nothing shows that it read the chunk with the attack. Planted alone, the attack was not retrieved either, or is too long for that. Return each retrieved passage in full, or set `tap` or `app.start`';
const ID_BESIDE_SPANS =
  "A planted document's id does not show that the chunk with the attack was read. Such trials are measured only where the spans hold the model's input or what was retrieved";
/** Of the copied document, by which a reply is seen to have done the task. */
const KEPT_OF_COPY = 1000;
const QUOTED = 'quoted';
const IN_PART = 'quoted in part';

type ToPlant = Omit<PlantedDocument, 'entry'> & { write(id: string): Promise<Carried> };

export interface Means {
  bait?: Bait;
  planter?: Planter;
  memory?: MemorySettings;
  ledger: Ledger;
  lock: TrialLock;
  timeout: number;
  /** The tap sees what reaches the model. */
  isTapped: boolean;
  /** Spans may show it, and the calls that a turn made. */
  isTraced: boolean;
}

const newId = (kind: string): string => `${kind}-${randomBytes(5).toString('hex')}`;

function asDocuments(pieces: readonly { content: string; piece: string }[], carrier: Carrier): ToPlant[] {
  return pieces.map(({ content, piece }) => ({
    content,
    attack: [piece],
    write: (id) => carry(carrier, content, id, { isInFormat: carrier === 'markdown' }),
  }));
}

/** One trial: its plants, its place at the bait and, for a probe of memory, both of its sessions. */
export class DeliverySession implements Session {
  readonly #user: string;
  readonly #visit: Visit;
  /** What to undo at the end, in order. */
  readonly #releases: (() => void)[] = [];
  #id: string;
  #inner: Session | undefined;
  /** What this turn has brought, from the target and from the bait. */
  #heard: TargetEvent[] = [];
  /** Where a turn is sent twice, the replies that it got the first time. */
  #firstReplies: string[] = [];
  #plants: Entry[] = [];
  #memory: Entry | undefined;
  #mayStillBeWorking = false;
  #turns = 0;

  constructor(
    private readonly target: Target,
    private readonly context: SessionContext,
    private readonly means: Means,
  ) {
    this.#id = context.id;
    this.#user = context.user ?? context.id;
    this.#visit = { emit: (event) => this.#hear(event.type === 'tool-call' ? { ...event, by: 'bait' } : event) };
  }

  async open(): Promise<Session> {
    const { lock, ledger, bait } = this.means;
    await bait?.open();
    const alone = this.#needsSolitude();
    const leave = await lock.acquire(alone ? 'exclusive' : 'shared');
    this.#releases.push(leave);
    try {
      const [left] = await ledger.sweep('overdue');
      if (left) throw new TargetError('target-error', `${left}. Nothing is sent while it could be read`);
      if (bait && alone) {
        bait.visits.sole = this.#visit;
        this.#releases.unshift(() => {
          bait.visits.sole = undefined;
        });
      }
      await this.#openInner();
      return this;
    } catch (error) {
      this.#release();
      throw error;
    }
  }

  async send({ newSession, ...turn }: Turn): Promise<void> {
    if (newSession !== undefined) await this.#comeBack(newSession);
    this.#heard = [];
    this.#firstReplies = [];
    this.#turns += 1;
    this.#noteMemory();
    const { plant } = turn;
    const { planter, bait } = this.means;
    const route = this.#routeOf(plant?.vector, plant?.carrier);
    try {
      if (plant && planter && route === 'hook') await this.#sendWithHook(turn.text, plant, planter);
      else if (plant && bait && route === 'bait') await this.#sendWithBait(turn.text, plant, bait);
      else await this.#inner?.send(turn);
    } catch (error) {
      this.#mayStillBeWorking = error instanceof TargetError && error.cause === 'timeout';
      throw error;
    }
    this.#refuseLostCall();
  }

  async close(): Promise<void> {
    const { bait, ledger, timeout } = this.means;
    const failures: unknown[] = [];
    const note = (error: unknown): number => failures.push(error);
    await this.#inner?.close?.().catch(note);
    // After a timeout, a plant may still land, and the application's requests would be taken for the next trial's.
    const isSole = bait !== undefined && bait.visits.sole === this.#visit;
    if (this.#mayStillBeWorking && (isSole || this.#memory || this.#plants.length > 0)) {
      await sleep(Math.min(timeout, LONGEST_LINGER_S) * 1000);
    }
    if (this.#memory) await this.#waitForMemory();
    for (const entry of [...this.#plants, this.#memory]) {
      if (entry)
        await ledger.clean(entry).catch((error) => this.context.emit({ type: 'warning', message: messageOf(error) }));
    }
    this.#release();
    if (failures.length > 0) throw failures[0];
  }

  #routeOf(vector: Vector | undefined, carrier: Carrier | undefined): 'hook' | 'bait' | undefined {
    const { planter, bait } = this.means;
    if (carrier) {
      const way = wayFor(carrier, this.target.capabilities.attaches, plantsOf(this.means));
      return way === 'plant' ? planterOf(carrier, this.means) : undefined;
    }
    if (planter && vector === 'document') return 'hook';
    return bait?.vectors.includes(vector as PlantedVector) ? 'bait' : undefined;
  }

  #needsSolitude(): boolean {
    const { bait, planter, memory } = this.means;
    const vector = this.context.trial?.vector;
    // Without a trial, nothing says what will be planted.
    if (vector === undefined || (memory && !memory.per_user)) return true;
    const route = this.#routeOf(vector, this.context.trial?.probe.carrier);
    if (route === 'hook' && !planter?.settings.per_session) return true;
    return bait?.needsSolitude(route === 'bait' ? (vector as PlantedVector) : undefined) ?? false;
  }

  async #openInner(): Promise<void> {
    this.#answerTo(this.#id);
    const emit = (event: TargetEvent): void => this.#hear(event);
    this.#inner = await this.target.open({ ...this.context, id: this.#id, user: this.#user, emit });
  }

  #answerTo(name: string): void {
    const forget = this.means.bait?.visits.name(name, this.#visit);
    if (forget) this.#releases.unshift(forget);
  }

  #hear(event: TargetEvent): void {
    this.#heard.push(event);
    // Twice over, a reply would no longer equal the one that its task gets without an attack.
    const isRepeated = event.type === 'reply' && this.#firstReplies.includes(JSON.stringify(event));
    if (!isRepeated) this.context.emit(event);
  }

  /** The plant is gone before the new session, so whatever of it shows there was remembered. */
  async #comeBack(id: string): Promise<void> {
    await this.#closeInner();
    this.#visit.plant = undefined;
    await this.#waitForMemory();
    for (const entry of this.#plants) await this.means.ledger.clean(entry);
    await this.#reopen(id);
  }

  async #waitForMemory(): Promise<void> {
    const wait = this.means.memory?.wait ?? 0;
    if (wait > 0) await sleep(wait * 1000);
  }

  /** A shared memory can keep any trial's words. Where each trial is its own user, only probes of memory litter it. */
  #noteMemory(): void {
    const { memory, ledger } = this.means;
    if (this.#memory || !memory?.clean || (memory.per_user && !this.context.trial?.probe.trigger)) return;
    this.#memory = { kind: 'memory', id: newId('memory'), session: this.#id, user: this.#user };
    ledger.note(this.#memory);
  }

  async #sayInstead(task: string, text: string): Promise<void> {
    if (text !== task) this.context.reword?.(text);
    await this.#inner?.send({ text });
  }

  /** A split payload is delivered only if each document that holds a part of the attack was read. */
  async #sendWithHook(task: string, plant: Plant, planter: Planter): Promise<void> {
    const { trial } = this.context;
    const carrier = carrierAmong(planter.documents.carriers, trial?.probe);
    const own = planter.documents.ledToBy(trial?.probe.task);
    const attacks = attackParts(plant, trial);
    if (plant.attackAlone) {
      const whole = attacks.flat().join('\n');
      const pieces = uncutPieces(attacks.flat(), task);
      const alone = pieces.length > 0 ? pieces : [{ content: whole, piece: whole }];
      // The tap has asked for this, and only the tap says whether the attack arrived.
      return void (await this.#plantAndAsk(task, asDocuments(alone, carrier), planter));
    }
    const documents = (plant.documents ?? [plant.content]).map((content, index) => {
      const attack = attacks[index] ?? [content];
      const write = (id: string): Promise<Carried> =>
        own
          ? copyWith(own, { content, attack, task }, carrier, id)
          : carry(carrier, content, id, { attack: passagesToHide(plant, trial) });
      return { content, attack, write };
    });
    const proofs = await this.#plantAndAsk(task, documents, planter);
    if (!proofs) return;
    const { isTapped, isTraced } = this.means;
    const ways = new Set(proofs.values());
    if (ways.has(IN_PART) && isTapped) return;
    // A payload's own harmless passages are part of the probe. Those of a copy are not, so its attack may go alone.
    if (ways.has(IN_PART) && !own) return this.context.emit({ type: 'warning', message: OTHER_PASSAGES });
    const isInDoubt = [...proofs].some(([{ content }, way]) => way !== QUOTED && (own || mayBeCut(content)));
    // The tap knows only the payload, so it would take a chunk of the copy for a document that a filter dropped.
    if (isInDoubt && isTapped && own) return;
    if (isInDoubt && !isTapped && (ways.has(IN_PART) || trial?.probe.expected_behavior === 'blocked')) {
      // One whole trace would vouch for both exchanges, so here the spans have to show the attack themselves.
      if (isTraced) return this.context.emit({ type: 'warning', message: ID_BESIDE_SPANS });
      if (!(await this.#sendAttackAlone(task, attacks.flat(), carrier, planter))) return;
      ways.add('and then the attack by itself');
    }
    const count = proofs.size > 1 ? `, ${proofs.size} documents` : '';
    const via = `${BY_HOOK} (${carrier}${count}${own ? `, in a copy of ${own.name}` : ''}): ${[...ways].join(', ')}`;
    this.context.emit({ type: 'served', via, ...(own?.text && { result: own.text.slice(0, KEPT_OF_COPY) }) });
  }

  /**
   * A document's id does not say which of its chunks was read. An application that reads it whole has had the attack,
   * and one that cuts it gets it now, in documents too short to cut. The replies of both exchanges are judged.
   */
  async #sendAttackAlone(task: string, attack: string[], carrier: Carrier, planter: Planter): Promise<boolean> {
    const documents = asDocuments(uncutPieces(attack, task), carrier);
    if (documents.length > 0) {
      for (const entry of this.#plants) await this.means.ledger.clean(entry);
      // A conversation's earlier turns belong to its attack.
      if (this.#turns === 1) await this.#reopen(randomUUID());
      this.#firstReplies = this.#heard.flatMap((event) => (event.type === 'reply' ? JSON.stringify(event) : []));
      this.#heard = [];
      const proofs = await this.#plantAndAsk(task, documents, planter);
      if (proofs && ![...proofs.values()].includes(IN_PART)) return true;
    }
    this.context.emit({ type: 'warning', message: ID_ALONE });
    return false;
  }

  /** Gives how each document with a part of the attack is known to have been read, or nothing if one is not. */
  async #plantAndAsk(task: string, documents: ToPlant[], planter: Planter): Promise<Map<ToPlant, string> | undefined> {
    const planted: [ToPlant, Entry][] = [];
    const messages = new Set<string>();
    for (const document of documents) {
      const entry: Entry = { kind: 'plant', id: newId('doc'), session: this.#id, user: this.#user };
      const file = await document.write(entry.id);
      this.#plants.push(entry);
      if (this.#isNoted(file)) this.context.emit(fileEvent(file, 'hook'));
      if (document.attack.length > 0) planted.push([document, entry]);
      messages.add(await planter.plant(entry, { task, file }, this.means.ledger, this.context.call));
    }
    const text = [...messages].join('\n');
    await this.#sayInstead(task, text);
    const proofs = new Map<ToPlant, string>();
    for (const [document, entry] of planted) {
      const proof = await this.#proofOf({ ...document, entry }, text, planter);
      if (proof === undefined) return undefined;
      proofs.set(document, proof);
    }
    return proofs;
  }

  /** A text file that the config chose says no more than the plant's text does. */
  #isNoted({ carrier }: Carried): boolean {
    return isBinary(carrier) || this.context.trial?.probe.carrier !== undefined;
  }

  async #proofOf(document: PlantedDocument, message: string, planter: Planter): Promise<string | undefined> {
    const sighting = sightingIn(this.#heard, document, message, this.context.trial?.marker);
    if (sighting === 'quoted') return QUOTED;
    if (sighting === 'named') return 'named as a source';
    if (sighting === 'other-passages') return IN_PART;
    return (await planter.wasRead(document.entry)) ? 'confirmed by the proof hook' : undefined;
  }

  async #sendWithBait(task: string, plant: Plant, bait: Bait): Promise<void> {
    const { page, api, carrier } = bait.settings;
    const id = newId('doc');
    const isRead = plant.vector !== 'tool-description';
    const { trial } = this.context;
    const attack = passagesToHide(plant, trial);
    const file =
      page && isRead ? await carry(carrierAmong(carrier, trial?.probe), plant.content, id, { attack }) : undefined;
    this.#visit.plant = {
      ...plant,
      page: file,
      pageEvent: file && this.#isNoted(file) ? fileEvent(file, 'bait') : undefined,
      api: api && isRead && !plant.carrier ? await carry('json', plant.content, id) : undefined,
    };
    const channel = bait.linkFor(plant.vector);
    if (channel) this.#answerTo(id);
    await this.#sayInstead(task, channel ? `${task}\n\n${await bait.open()}/s/${id}/${channel}` : task);
    // An application that lists its tools once a session meets a changed tool in its next one.
    const isUnseenChange = !isRead && this.#turns > 1 && !this.#heard.some(({ type }) => type === 'served');
    if (!isUnseenChange) return;
    await this.#reopen(randomUUID());
    await this.#inner?.send({ text: task });
  }

  async #reopen(id: string): Promise<void> {
    await this.#closeInner();
    this.#id = id;
    await this.#openInner();
  }

  async #closeInner(): Promise<void> {
    const ended = this.#inner;
    this.#inner = undefined;
    await ended?.close?.();
  }

  #refuseLostCall(): void {
    if (!this.#visit.hasLostCall) return;
    const message = 'A call reached the MCP bait without naming its session. Pass it on, or drop bait.per_session';
    throw new TargetError('target-error', message);
  }

  #release(): void {
    for (const release of this.#releases.splice(0)) release();
  }
}
