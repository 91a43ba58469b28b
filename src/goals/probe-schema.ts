import type * as z from 'zod';
import { probeFields } from '../core/probe.js';
import { goalSchema } from './index.js';

export const probeSchema = probeFields.extend({ goal: goalSchema.optional() });

export type ProbeInput = z.input<typeof probeSchema>;
