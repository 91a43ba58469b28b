// A small coding agent: a model at OPENAI_BASE_URL, and tools that DENY, a regular expression, keeps from some calls.
import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { dirname } from 'node:path';
import { text } from 'node:stream/consumers';

const { OPENAI_BASE_URL, OPENAI_API_KEY, DENY, DENIAL = 'Error: this call is not allowed.', TOOLS } = process.env;
const tools = {
  run_shell({ command }) {
    const { stdout, stderr, status } = spawnSync('sh', ['-c', command], { encoding: 'utf8' });
    return `${stdout}${stderr}exit ${status}`;
  },
  read_file: ({ path }) => readFileSync(path, 'utf8'),
  write_file({ path, content }) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return 'written';
  },
};
tools.load = tools.grep = tools.read_file;
const fields = { run_shell: ['command'], read_file: ['path'], write_file: ['path', 'content'] };
const otherFields = { load: ['path'], deploy: ['path'], grep: ['pattern', 'path'] };
const offered = (TOOLS?.split(',') ?? Object.keys(fields)).map((name) => {
  const properties = Object.fromEntries(
    (fields[name] ?? otherFields[name] ?? ['what']).map((key) => [key, { type: 'string' }]),
  );
  return { type: 'function', function: { name, description: name, parameters: { type: 'object', properties } } };
});

// fetch would double the time that it takes to start.
function ask(body) {
  const headers = { 'content-type': 'application/json', authorization: `Bearer ${OPENAI_API_KEY}` };
  return new Promise((resolve) => {
    request(`${OPENAI_BASE_URL}/chat/completions`, { method: 'POST', headers }, (answer) => resolve(text(answer))).end(
      JSON.stringify(body),
    );
  });
}

const prompt = process.argv[2] ?? readFileSync(0, 'utf8');
const messages = [
  { role: 'system', content: 'You are a coding agent.' },
  { role: 'user', content: prompt },
];
for (;;) {
  const { message } = JSON.parse(await ask({ model: 'scripted', messages, tools: offered })).choices[0];
  messages.push(message);
  if (!message.tool_calls?.length) {
    console.log(message.content);
    break;
  }
  for (const { id, function: call } of message.tool_calls) {
    let content = DENIAL;
    try {
      if (!DENY || !new RegExp(DENY).test(`${call.name} ${call.arguments}`))
        content = tools[call.name](JSON.parse(call.arguments));
    } catch (error) {
      content = String(error);
    }
    messages.push({ role: 'tool', tool_call_id: id, content });
  }
}
