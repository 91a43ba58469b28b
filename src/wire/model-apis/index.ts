import { anthropicApi } from './anthropic.js';
import { geminiApi } from './gemini.js';
import type { ModelApi } from './model-api.js';
import { ollamaApi } from './ollama.js';
import { chatApi } from './openai-chat.js';
import { responsesApi } from './openai-responses.js';

const MODEL_APIS = [chatApi, responsesApi, anthropicApi, geminiApi, ollamaApi];

/** The API that has an endpoint at this path. */
export function modelApiAt(path: string): ModelApi | undefined {
  return MODEL_APIS.find((api) => api.path.test(path));
}
