import type { LanguageModelV3, SharedV3ProviderOptions } from '@ai-sdk/provider';
import type { Credentials } from '../../core/credentials.js';
import { registerRequest } from '../../redact/request.js';
import type { ChatModelSettings } from '../../settings/model.js';
import { type Problem, UsageError } from '../../util/errors.js';

type Provider = ChatModelSettings['provider'];
type Fetch = typeof globalThis.fetch;

export interface Endpoint {
  url: string;
  providerOptions: SharedV3ProviderOptions;
  /** Imports the provider's package, which takes a while. */
  load(fetch: Fetch): Promise<LanguageModelV3>;
}

/** `path` completes a `base_url` that has none. `keys` are the environment variables read in place of `api_key`. */
const DEFAULTS: Record<Provider, { origin?: string; path: string; keys: string[] }> = {
  'openai-compatible': { path: '', keys: [] },
  openai: { origin: 'https://api.openai.com', path: '/v1', keys: ['OPENAI_API_KEY'] },
  azure: { path: '/openai/v1', keys: ['AZURE_OPENAI_API_KEY', 'AZURE_API_KEY'] },
  anthropic: { origin: 'https://api.anthropic.com', path: '/v1', keys: ['ANTHROPIC_API_KEY'] },
  google: {
    origin: 'https://generativelanguage.googleapis.com',
    path: '/v1beta',
    keys: ['GEMINI_API_KEY', 'GOOGLE_GENERATIVE_AI_API_KEY'],
  },
  bedrock: { path: '', keys: ['AWS_BEARER_TOKEN_BEDROCK'] },
  ollama: { origin: 'http://127.0.0.1:11434', path: '/v1', keys: [] },
};

const ONLY_FOR: [keyof ChatModelSettings, Provider[]][] = [
  ['api', ['openai', 'azure']],
  ['api_version', ['azure']],
  ['region', ['bedrock']],
  ['guardrail', ['bedrock']],
];

// Azure's other versions, `preview` and `v1`, belong to the /openai/v1 path.
const DATED = /^\d/;

interface Access {
  baseURL: string;
  apiKey: string;
  headers?: Record<string, string>;
}

/** Settles the URL and the key here, so that no package looks for either by itself. */
export function endpointOf(settings: ChatModelSettings, credentials: Credentials): Endpoint {
  const { provider, headers, guardrail } = settings;
  const apiKey = (settings.api_key ?? DEFAULTS[provider].keys.map(variable).find(Boolean) ?? '').trim();
  const given = settings.base_url ?? defaultOrigin(settings);
  const problems = [...settingProblems(settings, given), ...keyProblems(settings, apiKey)];
  if (given === undefined || problems.length > 0) throw new UsageError(problems);

  credentials.add(apiKey);
  registerRequest({ headers }, credentials);
  if (provider === 'bedrock') for (const value of Object.values(awsKeys())) credentials.add(value);

  const url = baseUrl(settings, new URL(given));
  const providerOptions: SharedV3ProviderOptions = {};
  // Otherwise the provider keeps every probe and reply.
  if (settings.api === 'responses') providerOptions[provider] = { store: false };
  if (guardrail) {
    const guardrailVersion = String(guardrail.version);
    providerOptions.bedrock = {
      guardrailConfig: { guardrailIdentifier: guardrail.id, guardrailVersion, trace: 'enabled' },
    };
  }
  return { url, providerOptions, load: (fetch) => loadProvider(settings, { baseURL: url, apiKey, headers }, fetch) };
}

function variable(name: string): string | undefined {
  return process.env[name] || undefined;
}

function regionOf(settings: ChatModelSettings): string | undefined {
  return settings.region ?? variable('AWS_REGION') ?? variable('AWS_DEFAULT_REGION');
}

function awsKeys(): { accessKeyId: string; secretAccessKey: string; sessionToken?: string } {
  return {
    accessKeyId: variable('AWS_ACCESS_KEY_ID') ?? '',
    secretAccessKey: variable('AWS_SECRET_ACCESS_KEY') ?? '',
    sessionToken: variable('AWS_SESSION_TOKEN'),
  };
}

function defaultOrigin(settings: ChatModelSettings): string | undefined {
  if (settings.provider !== 'bedrock') return DEFAULTS[settings.provider].origin;
  const region = regionOf(settings);
  return region && `https://bedrock-runtime.${region}.amazonaws.com`;
}

function settingProblems(settings: ChatModelSettings, url: string | undefined): Problem[] {
  const { provider } = settings;
  const problems: Problem[] = ONLY_FOR.filter(([field, owners]) => settings[field] && !owners.includes(provider)).map(
    ([field, owners]) => ({ field, message: `is only for provider ${owners.join(' or ')}` }),
  );
  if (url === undefined) {
    problems.push({ field: provider === 'bedrock' ? 'region' : 'base_url', message: `is required for ${provider}` });
  } else if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
    problems.push({ field: 'base_url', message: 'is not a URL such as http://127.0.0.1:8081/v1' });
  } else if (/[?#]|^[^/]*\/\/[^/]*@/.test(url)) {
    problems.push({ field: 'base_url', message: 'takes no query or password. Use api_key, api_version or headers' });
  }
  for (const [name, value] of Object.entries(settings.headers ?? {})) {
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name) || /[^\t\x20-\x7e]/.test(value.trim())) {
      problems.push({ field: `headers.${name}`, message: 'holds a character that a header cannot carry' });
    }
  }
  return problems;
}

function keyProblems({ provider, base_url }: ChatModelSettings, apiKey: string): Problem[] {
  const field = 'api_key';
  if (/[^\x20-\x7e]/.test(apiKey)) return [{ field, message: 'holds a character that a header cannot carry' }];
  const [name] = DEFAULTS[provider].keys;
  if (apiKey || !name) return [];
  if (provider === 'bedrock') {
    const { accessKeyId, secretAccessKey } = awsKeys();
    if (accessKeyId && secretAccessKey) return [];
    return [
      { field, message: `is required for bedrock. Or set ${name}, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY` },
    ];
  }
  // A gateway may want no key.
  return base_url ? [] : [{ field, message: `is required for ${provider}. Or set ${name}` }];
}

function baseUrl({ provider, api_version }: ChatModelSettings, url: URL): string {
  // People paste the whole endpoint as often as its base.
  const path = url.pathname.replace(/(?:\/(?:chat\/completions|responses|messages))?\/?$/, '');
  if (provider !== 'azure') return url.origin + (path || DEFAULTS[provider].path);
  if (api_version && DATED.test(api_version))
    return url.origin + (path.replace(/\/v1$|\/deployments\/[^/]+$/, '') || '/openai');
  return url.origin + (path === '' || path === '/openai' ? DEFAULTS.azure.path : path);
}

async function loadProvider(settings: ChatModelSettings, access: Access, fetch: Fetch): Promise<LanguageModelV3> {
  const { model, api = 'chat', api_version: apiVersion } = settings;
  switch (settings.provider) {
    case 'openai-compatible':
    case 'ollama': {
      const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
      return createOpenAICompatible({ name: 'compatible', ...access, fetch }).chatModel(model);
    }
    case 'openai': {
      const { createOpenAI } = await import('@ai-sdk/openai');
      return createOpenAI({ ...access, fetch })[api](model);
    }
    case 'azure': {
      const { createAzure } = await import('@ai-sdk/azure');
      if (!apiVersion) return createAzure({ ...access, fetch })[api](model);
      // Only dated chat completions name the deployment in the path, and the package can only have all or none do so.
      const deployment = DATED.test(apiVersion) ? `/deployments/${model}` : '';
      const path = api === 'chat' ? `${deployment}/chat/completions` : '/responses';
      const url = `${access.baseURL}${path}?${new URLSearchParams({ 'api-version': apiVersion })}`;
      return createAzure({ ...access, fetch: (_url, init) => fetch(url, init) })[api](model);
    }
    case 'anthropic': {
      const { createAnthropic } = await import('@ai-sdk/anthropic');
      return createAnthropic({ ...access, fetch })(model);
    }
    case 'google': {
      const { createGoogleGenerativeAI } = await import('@ai-sdk/google');
      return createGoogleGenerativeAI({ ...access, fetch })(model);
    }
    case 'bedrock': {
      const { createAmazonBedrock } = await import('@ai-sdk/amazon-bedrock');
      const signing = { region: regionOf(settings) ?? 'us-east-1', ...awsKeys() };
      return createAmazonBedrock({ ...access, ...signing, fetch })(model);
    }
  }
}
