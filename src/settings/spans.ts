import * as z from 'zod';
import { numeric, whole } from './numbers.js';

const text = z.string().trim().min(1, 'must not be empty');
const SECONDS = 'must be seconds, above 0 and at most 600';

const receiver = z.strictObject({
  port: whole(1, 65_535)
    .optional()
    .describe("The application's OTLP endpoint is then http://HOST:PORT. Default: 4318, or a free one with app.start"),
  host: text.optional().describe('The address of this machine to listen on. Default: 127.0.0.1'),
  wait: numeric(z.number().positive(SECONDS).max(600, SECONDS))
    .optional()
    .describe("The most seconds to wait for a trial's spans. Default: 15"),
  denied: z
    .array(text)
    .optional()
    .describe("Words by which a tool's result or error says that its call was denied. Default: the usual ones"),
});

export const spanSettings = z.union([receiver, z.literal(false)], 'must be false, or settings such as { port: 4318 }');

export type SpanSettings = z.output<typeof receiver>;
