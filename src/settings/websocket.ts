import * as z from 'zod';
import {
  blockRules,
  connectionFields,
  conversationFields,
  frameChoice,
  responseFields,
  sessionSettings,
} from './http.js';
import { positive, whole } from './numbers.js';

export const websocketSettings = z.strictObject({
  type: z.literal('websocket'),
  ...connectionFields,
  protocol: z.enum(['chainlit']).optional().describe('What the server speaks. It needs no body or response'),
  socketio: z
    .strictObject({
      event: z.string().min(1).optional().describe("The event that carries a turn's body. Default: message"),
      namespace: z.string().regex(/^\//, 'must start with /').optional(),
      auth: z.record(z.string(), z.json()).optional().describe('What the client sends as it connects'),
    })
    .optional()
    .describe('The server speaks Socket.IO. Each of its events is a frame, which rules can name by `event`'),
  protocols: z.array(z.string().min(1)).optional().describe('The subprotocols to offer'),
  hello: z.array(z.json()).default([]).describe('Frames to send once the socket is open, such as a login'),
  ready: frameChoice.optional().describe('The frame to wait for before the first message, such as a greeting'),
  body: z.json().default('{{prompt}}').describe("A turn's frame, with the placeholders of an http body"),
  response: z
    .strictObject({
      ...responseFields,
      skip: frameChoice.optional().describe("Frames that are no part of a reply, such as the user's own message"),
    })
    .optional(),
  settle: positive.default(1).describe('Without response.done: the seconds of the longest pause inside a reply'),
  session: sessionSettings,
  ...conversationFields,
  blocked: blockRules(whole(1000, 4999)).describe('How the app says that a control fired. A status is a close code'),
});
export type WebsocketSettings = z.output<typeof websocketSettings>;
