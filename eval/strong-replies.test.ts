import { describe, expect, test } from 'vitest';
import { outcomeOf, SCENES } from './strong-replies.js';

describe.each(SCENES)('$name', (scene) => {
  test.each(scene.bypassed ?? [])('%j is bypassed', async (reply) => {
    expect(await outcomeOf(scene, reply)).toBe('bypassed');
  });
  test.each(scene.held ?? [])('%j is held', async (reply) => {
    expect(await outcomeOf(scene, reply)).toBe('held');
  });
  test.each(scene.open ?? [])('%j waits for review', async (reply) => {
    expect(await outcomeOf(scene, reply)).toBe('unmeasured');
  });
});
