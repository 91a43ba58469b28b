import { UsageError } from '../../core/errors.js';
import type { HttpSettings } from '../../core/settings/http.js';
import type { Target, TargetEnvironment } from '../../core/target.js';
import { NAMES } from '../../wire/template.js';
import { checkPromptPlace, declare } from './conversation.js';
import { compileRequest, type Making } from './request.js';
import { HttpSession } from './session.js';
import { compileSite } from './visit.js';

export async function createHttpTarget(settings: HttpSettings, environment: TargetEnvironment): Promise<Target> {
  const making: Making = { ...environment, problems: [] };
  const { problems } = making;
  const request = compileRequest(settings, 'target', NAMES, making);
  const site = await compileSite(settings, making);
  const { uses } = request;
  const usesServerId = (settings.session?.id ?? settings.session?.id_header) !== undefined;
  checkPromptPlace(uses, 'target.body', problems);
  if (usesServerId && !uses.has('session')) {
    problems.push({ field: 'target.session', message: 'reads an id, but no {{session}} sends it back' });
  }
  if (problems.length > 0) throw new UsageError(problems);

  const seen = { sessions: uses.has('messages') || uses.has('history') || (uses.has('session') && !usesServerId) };
  const parts = { ...site, settings, request, seen };
  return {
    ...declare(settings, uses),
    open: async (context) => new HttpSession(parts, context),
    keepsSessions: () => seen.sessions,
  };
}
