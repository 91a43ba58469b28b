import { type Call, type ChatModel, TargetError } from '../../core/target.js';
import type { ChatModelSettings } from '../../settings/model.js';
import { connect, type ModelEnvironment } from './client.js';

export async function createChatModel(
  settings: ChatModelSettings,
  environment: ModelEnvironment,
  call: Call,
): Promise<ChatModel> {
  const generate = connect(settings, environment);
  return {
    async complete({ system, user }) {
      const { text, layers, refusal, truncated } = await generate(
        [
          { role: 'system', content: system },
          { role: 'user', content: [{ type: 'text', text: user }] },
        ],
        [],
        call,
      );
      const block = layers.find(({ decision }) => decision === 'blocked');
      if (block) throw new TargetError('target-error', `The provider's ${block.layer} fired: ${block.detail}`);
      if (refusal) throw new TargetError('target-error', 'The model refused');
      if (text.trim()) return text;
      throw new TargetError('empty-reply', truncated ? 'The token limit came before any text' : 'The reply is empty');
    },
  };
}
