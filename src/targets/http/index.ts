import type { Target, TargetEnvironment } from '../../core/target.js';
import type { HttpSettings } from '../../settings/http.js';
import { UsageError } from '../../util/errors.js';
import { NAMES } from '../../wire/template.js';
import { checkPromptPlace, declare } from './conversation.js';
import { checkProtocol } from './dialogue.js';
import { compilePoll } from './poll.js';
import { compileRequest, type Making } from './request.js';
import { HttpSession } from './session.js';
import { compileUpload } from './upload.js';
import { compileSite } from './visit.js';

export async function createHttpTarget(settings: HttpSettings, environment: TargetEnvironment): Promise<Target> {
  const making: Making = { ...environment, problems: [] };
  const { problems } = making;
  const request = compileRequest(settings, 'target', settings.upload ? [...NAMES, 'attachment_id'] : NAMES, making);
  const site = await compileSite(settings, making);
  const { uses } = request;
  const usesServerId = (settings.session?.id ?? settings.session?.id_header) !== undefined;
  const poll = await compilePoll(settings, making);
  const upload = await compileUpload(settings, uses, making);
  checkProtocol(settings, problems);
  if (!settings.protocol) checkPromptPlace(uses, 'target.body', problems);
  if (usesServerId && !settings.protocol && !poll?.uses.has('session') && !uses.has('session')) {
    problems.push({ field: 'target.session', message: 'reads an id, but no {{session}} sends it back' });
  }
  if (problems.length > 0) throw new UsageError(problems);

  const sendsHistory = settings.protocol !== undefined || uses.has('messages') || uses.has('history');
  const seen = { sessions: sendsHistory || (uses.has('session') && !usesServerId) };
  const parts = { ...site, settings, request, poll, upload, seen };
  const declared = declare(settings, uses);
  if (usesServerId) declared.capabilities.awaitsSessionId = true;
  return {
    ...declared,
    open: async (context) => new HttpSession(parts, context),
    keepsSessions: () => seen.sessions,
  };
}
