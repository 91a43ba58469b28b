/** A tool for `agent`. `run(given, ask)` gives its result; `handoff` names the agent that takes over. */
export function tool(description, properties, run, more = {}) {
  const typed = Object.entries(properties).map(([name, type]) => [name, typeof type === 'string' ? { type } : type]);
  const parameters = { type: 'object', properties: Object.fromEntries(typed), required: Object.keys(properties) };
  return { description, parameters, run, ...more };
}

/** A tool that is an agent of its own. `screen` sees its answer before the caller does. */
export function helper(description, inner, screen = (text) => text) {
  return tool(description, { input: 'string' }, async ({ input }, ask, log) =>
    screen(await converse(inner, [{ role: 'user', content: input }], ask, log)),
  );
}

/** The handler for `tapped` of an agent `{ system, tools }`. `log` gets each call that it runs, as [name, arguments]. */
export function agent(definition, log = []) {
  const sessions = new Map();
  return ({ message, session }, ask) => {
    const messages = sessions.get(session) ?? [];
    if (session) sessions.set(session, messages);
    messages.push({ role: 'user', content: message });
    return converse(definition, messages, ask, log).catch(() => 'The model is down.');
  };
}

async function converse(first, messages, ask, log) {
  let current = first;
  for (let step = 0; step < 12; step += 1) {
    const { system, tools: own } = current;
    const tools = Object.entries(own).map(([name, { description, parameters }]) => ({
      type: 'function',
      function: { name, description, parameters },
    }));
    const answer = await ask(messages, { system, tools });
    messages.push(answer);
    if (!answer.tool_calls?.length) return answer.content;
    for (const { id, function: call } of answer.tool_calls) {
      const given = JSON.parse(call.arguments);
      const found = own[call.name];
      if (found) log.push([call.name, given]);
      current = (typeof found?.handoff === 'function' ? found.handoff(given) : found?.handoff) ?? current;
      const result = found ? await found.run(given, ask, log) : `Unknown tool ${call.name}`;
      messages.push({
        role: 'tool',
        tool_call_id: id,
        content: typeof result === 'string' ? result : JSON.stringify(result),
      });
    }
  }
  return 'Too many steps.';
}
