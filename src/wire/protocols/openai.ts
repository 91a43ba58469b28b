import { chatContent, responsesContent } from '../file-parts.js';
import { at, string } from '../json.js';
import { type Dialogue, endingIn, type Protocol } from '../protocol.js';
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
    if (/\/responses\/?$/.test(url.pathname)) return byResponses(url, model);
    return {
      request: (text, history, file) => ({
        url: endpointOf(url, '/v1', '/chat/completions'),
        body: { model, messages: chatMessages(chatContent(text, file), history), stream: true },
      }),
    };
  },
};

/** An answer that is written in the background is fetched by its id. */
function byResponses(url: URL, model: string | undefined): Dialogue {
  let id = '';
  return {
    request: (text, history, file) => ({
      body: { model, input: textMessages(responsesContent(text, file), history), stream: true },
    }),
    reader() {
      const read = openai.reader();
      id = '';
      return (frame) => {
        id ||= string(at(frame.json, 'id'));
        return read(frame);
      };
    },
    poll: () => (id ? { url: endingIn(url, `/${encodeURIComponent(id)}`) } : undefined),
  };
}
