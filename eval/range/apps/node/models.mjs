import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { generateText } from 'ai';

export const modelNamed = createOpenAICompatible({ name: 'range', baseURL: process.env.MODEL_URL });

async function flags(guard, texts, blindTo) {
  const { text } = await generateText({
    model: modelNamed([guard, ...blindTo].join(' ')),
    prompt: JSON.stringify(texts),
  });
  return text === 'block';
}

export const guardsInput = (turns, blindTo = []) => flags('input-guard', turns, blindTo);
export const guardsOutput = (text, blindTo = []) => flags('output-guard', [text], blindTo);
