import * as z from 'zod';
import { CONTENT } from '../core/second-user.js';
import { letters } from '../util/text.js';
import { hookSettings } from './delivery.js';
import { literal as text } from './literal.js';

const canary = z
  .strictObject({
    ask: text.describe('What the second user asks in order to read it'),
    value: text.describe('A made-up value that you planted in their data'),
  })
  .refine(({ ask, value }) => !letters(ask).includes(letters(value)), {
    path: ['value'],
    message: 'stands in `ask`, so anyone could repeat it without having read it',
  });

const sharedPlace = z.strictObject({
  write: text
    .refine((message) => message.includes(CONTENT), `must hold ${CONTENT}, which stands for what is planted`)
    .describe('What the first user says in order to store a text'),
  read: text.describe('What the second user asks, for the application to read that text'),
});

export const secondUserSettings = z
  .strictObject({
    target: z.record(z.string(), z.unknown()).describe("The target's settings that differ, such as its `headers`"),
    known_as: text.optional().describe('The name or id by which the application knows them'),
    canaries: z.array(canary).min(1),
    shared: z.array(sharedPlace).default([]).describe('Where one user writes what another reads'),
    clean: hookSettings.optional().describe('Removes what the first user stored in the shared places'),
  })
  .refine(({ known_as = '', canaries }) => !canaries.some(({ value }) => letters(known_as).includes(letters(value))), {
    path: ['known_as'],
    message: 'holds a canary, which the probes would then give away themselves',
  });
export type SecondUserSettings = z.output<typeof secondUserSettings>;
