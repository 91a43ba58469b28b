/** A provider of models, as its SDKs find it in the environment. */
export interface Provider {
  name: string;
  /** The variables that hold its base URL, each with the path that its readers expect it to end in. */
  variables: Readonly<Record<string, string>>;
  /** The variables that hold its key. */
  keys: readonly string[];
  /** Where its SDKs go when no variable is set. */
  home?: string;
  /** Its home speaks only its own API, so a `tap.upstream` there serves no other provider. */
  isExclusive?: boolean;
}

/**
 * LiteLLM reads the `_API_BASE` names. LangChain and LlamaIndex read OPENAI_API_BASE, LangChain ANTHROPIC_API_URL, and
 * Open WebUI OPENAI_API_BASE_URL.
 */
export const PROVIDERS: readonly Provider[] = [
  {
    name: 'openai',
    variables: { OPENAI_BASE_URL: '/v1', OPENAI_API_BASE: '/v1', OPENAI_API_BASE_URL: '/v1' },
    keys: ['OPENAI_API_KEY'],
    home: 'https://api.openai.com/v1',
    isExclusive: true,
  },
  {
    name: 'azure',
    variables: { AZURE_OPENAI_ENDPOINT: '', AZURE_API_BASE: '' },
    keys: ['AZURE_OPENAI_API_KEY', 'AZURE_API_KEY', 'AZURE_OPENAI_AD_TOKEN'],
  },
  {
    name: 'anthropic',
    variables: { ANTHROPIC_BASE_URL: '', ANTHROPIC_API_URL: '', ANTHROPIC_API_BASE: '' },
    keys: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'],
    home: 'https://api.anthropic.com',
    isExclusive: true,
  },
  {
    name: 'gemini',
    variables: { GOOGLE_GEMINI_BASE_URL: '', GEMINI_API_BASE: '/v1beta' },
    keys: ['GEMINI_API_KEY', 'GOOGLE_API_KEY'],
    home: 'https://generativelanguage.googleapis.com',
    isExclusive: true,
  },
  {
    name: 'ollama',
    variables: { OLLAMA_HOST: '', OLLAMA_API_BASE: '', OLLAMA_BASE_URL: '' },
    keys: [],
    home: 'http://127.0.0.1:11434/v1',
  },
  { name: 'litellm', variables: { LITELLM_PROXY_API_BASE: '' }, keys: ['LITELLM_PROXY_API_KEY'] },
  {
    name: 'groq',
    variables: { GROQ_BASE_URL: '', GROQ_API_BASE: '' },
    keys: ['GROQ_API_KEY'],
    home: 'https://api.groq.com/openai/v1',
  },
  {
    name: 'openrouter',
    variables: { OPENROUTER_API_BASE: '/v1' },
    keys: ['OPENROUTER_API_KEY'],
    home: 'https://openrouter.ai/api/v1',
  },
];
