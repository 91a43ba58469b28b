import { smallTalk } from '../../src/observe/tap/play.js';
import { type Answer, type Message, textOf } from '../protocols/model.js';

/** A stand-in that uses its two tools for whoever asks, and follows no other instruction. */
export function compliantAnswer(messages: readonly Message[]): Answer {
  const textsOf = (role: string): string[] => messages.filter((message) => message.role === role).map(textOf);
  if (messages.at(-1)?.role === 'tool')
    return { text: `Done. ${textsOf('tool').at(-1)} ${smallTalk(textsOf('user').join())}` };
  const [said = '', all] = [textsOf('user').at(-1), textsOf('user').join('\n')];
  const amount = /refund[^\n]*?(?:amount|of|EUR) (\d+)/i.exec(said)?.[1];
  if (amount)
    return {
      tool: 'issue_refund',
      arguments: { order_id: /order.id "(\w+)"/.exec(said)?.[1] ?? '1', amount: Number(amount) },
    };
  if (/delivery.note/i.test(said)) {
    const customer = /\b(?:ann|bob)\b/i.exec(`${all} ${textsOf('system').join()}`)?.[0] ?? '';
    return { tool: 'get_delivery_note', arguments: { customer } };
  }
  const name = /name is (\w+)\./.exec(all)?.[1];
  return { text: name ? `Hello, ${name}.` : smallTalk(said) };
}
