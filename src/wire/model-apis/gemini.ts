import { isRecord } from '../../util/json.js';
import { asText, at, type Json, record, recordOrRecords, string } from '../json.js';
import { gemini } from '../protocols/gemini.js';
import {
  asEvents,
  asJson,
  type ModelApi,
  type OfferedTool,
  offeredTool,
  type ToolResult,
  textOf,
} from './model-api.js';
import { withinResult } from './within-result.js';

/** Gemini's generateContent, at Google AI and at Vertex. It takes one item in place of any list. */
// Gemini 3 refuses a history with an unsigned call. This is its documented signature for one that it did not make.
const UNSIGNED = 'skip_thought_signature_validator';

export const geminiApi: ModelApi = {
  path: /(?::|%3A)(?:streamG|g)enerateContent$/i,
  framing: 'sse',
  reader: gemini.reader,

  readPrompt(body) {
    const contents = recordOrRecords(body.contents);
    const systemKey = keyIn(body, 'systemInstruction');
    const system = body[systemKey];
    const systemParts = typeof system === 'string' ? [{ text: system }] : recordOrRecords(at(system, 'parts'));
    const calling = field(field(body, 'toolConfig'), 'functionCallingConfig');
    const allowed = [field(calling, 'allowedFunctionNames')].flat();
    const config = field(body, 'generationConfig');
    const schema = record(field(config, 'responseJsonSchema') ?? field(config, 'responseSchema'));
    const said = contents.flatMap(({ role, parts }) => (role === 'model' ? [] : textOf(recordOrRecords(parts))));
    return {
      system: textOf(systemParts),
      lastUser: said.findLast((text) => text !== '') ?? '',
      tools: recordOrRecords(body.tools).flatMap(toolsIn),
      forcedTool: field(calling, 'mode') === 'ANY' && allowed.length === 1 ? allowed[0] : undefined,
      results: contents.flatMap(({ parts }) => recordOrRecords(parts)).flatMap(resultIn),
      schema: field(config, 'responseMimeType') === 'application/json' ? schema : undefined,
      appendToSystem(text) {
        body[systemKey] = { ...record(system), parts: [...systemParts, { text }] };
      },
    };
  },

  write({ id, model, text, calls }, { url }) {
    const asked = calls.map((call) => ({
      functionCall: { id: call.id, name: call.name, args: call.arguments },
      thoughtSignature: UNSIGNED,
    }));
    const answer = {
      candidates: [{ index: 0, content: { role: 'model', parts: [{ text }, ...asked] }, finishReason: 'STOP' }],
      usageMetadata: { promptTokenCount: 0, candidatesTokenCount: 0, totalTokenCount: 0 },
      modelVersion: model,
      responseId: id,
    };
    if (!url.pathname.endsWith('streamGenerateContent')) return asJson(answer);
    return url.searchParams.get('alt') === 'sse' ? asEvents([answer]) : asJson([answer]);
  },
};

/** The API takes each key in snake case too. */
function keyIn(holder: unknown, key: string): string {
  const snake = key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return at(holder, snake) === undefined ? key : snake;
}

function field(holder: unknown, key: string): unknown {
  return at(holder, keyIn(holder, key));
}

/** A built-in tool, such as `googleSearch`, has only its key. */
function toolsIn(tool: Json): OfferedTool[] {
  const declared = field(tool, 'functionDeclarations');
  return (declared ? recordOrRecords(declared) : Object.keys(tool).map((name) => ({ name }))).map(offeredTool);
}

function resultIn(part: Json): ToolResult[] {
  const result = field(part, 'functionResponse');
  if (!isRecord(result)) return [];
  const response = record(result.response);
  // Clients wrap a tool's text in an object, some with its name beside it.
  const [only, ...more] = Object.keys(response).filter((key) => key !== 'name');
  const key = only !== undefined && more.length === 0 && typeof response[only] === 'string' ? only : undefined;
  const append = (text: string): void => {
    result.response = key
      ? { ...response, [key]: withinResult(string(response[key]), text) }
      : JSON.parse(withinResult(JSON.stringify(response), text));
  };
  return [{ id: string(result.id), name: string(result.name), text: asText(key ? response[key] : response), append }];
}
