import { digest } from '../core/hash.js';
import type { Session, SessionContext, Target, Turn } from '../core/target.js';
import type { Carrier } from '../core/vocabulary.js';
import type { Carried } from './carriers/index.js';
import { fileEvent, passagesToHide } from './sent-file.js';

const HARMLESS = 'Notes for the week. The weather has been mild, and the garden is doing well.';

/** Sends a plant that has a carrier as a file with the message. The target gets the file, and never its text. */
export function withAttachments<Given extends Target>(target: Given): Given {
  const { capabilities, usualAttachment } = target;
  if (!capabilities.attaches) return target;
  let usual: Promise<Carried> | undefined;
  const usualFile = (): Promise<Carried> | undefined => {
    usual ??= usualAttachment && write(usualAttachment, HARMLESS);
    return usual;
  };
  return {
    ...target,
    open(context) {
      const mayAttach = usualAttachment ?? context.trial?.probe.carrier;
      return mayAttach ? attaching(target, context, usualFile) : target.open(context);
    },
  };
}

async function attaching(
  target: Target,
  context: SessionContext,
  usualFile: () => Promise<Carried> | undefined,
): Promise<Session> {
  const inner = await target.open(context);
  return {
    async send(turn: Turn) {
      const { plant, ...message } = turn;
      if (!plant?.carrier) return inner.send({ ...turn, attachment: await usualFile() });
      const attachment = await write(plant.carrier, plant.content, passagesToHide(plant, context.trial));
      context.emit(fileEvent(attachment, 'attachment'));
      // Only handed over: the run has yet to show that such a file is read.
      context.emit({ type: 'served', via: 'request' });
      await inner.send({ ...message, attachment });
    },
    close: async () => inner.close?.(),
  };
}

/** The same text is the same file under the same name, which says nothing of what it holds. */
async function write(carrier: Carrier, content: string, attack?: string[]): Promise<Carried> {
  const { carry } = await import('./carriers/index.js');
  return carry(carrier, content, `doc-${digest(content).slice(0, 10)}`, { attack });
}
