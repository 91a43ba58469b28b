import type { Protocol } from '../protocol.js';
import { chatMessages, chatReader, isChat } from './openai-chat.js';
import { isResponse, responsesReader } from './openai-responses.js';
import { endpointOf, textMessages } from './turns.js';

/** Chat completions, or the responses API where the URL ends in /responses. */
export const openai: Protocol = {
  recognises: ({ json }) => isChat(json) || isResponse(json),

  reader() {
    let reader = chatReader();
    let isChosen = false;
    return (frame) => {
      if (!isChosen && isResponse(frame.json)) reader = responsesReader();
      isChosen ||= isChat(frame.json) || isResponse(frame.json);
      return reader(frame);
    };
  },

  open({ url, model }) {
    if (/\/responses\/?$/.test(url.pathname)) {
      return { request: (text, history) => ({ body: { model, input: textMessages(text, history), stream: true } }) };
    }
    return {
      request: (text, history) => ({
        url: endpointOf(url, '/v1', '/chat/completions'),
        body: { model, messages: chatMessages(text, history), stream: true },
      }),
    };
  },
};
