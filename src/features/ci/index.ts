import { UsageError } from '../../util/errors.js';
import { type Change, refuseOverwriting } from '../init/project-files.js';
import { planGithub } from './github.js';
import { planGitlab } from './gitlab.js';
import { planInstall } from './install.js';
import { type ConfigText, projectOf } from './project.js';

export const CI_SERVICES = ['github', 'gitlab'] as const;
export type CiService = (typeof CI_SERVICES)[number];

const SERVICES = {
  github: { plan: planGithub, secrets: 'repository secrets' },
  gitlab: { plan: planGitlab, secrets: 'masked CI/CD variables' },
};

/** The CI files for a config, which need not be on disk yet. `note` is told what only the user can do. */
export function planCi(service: CiService, config: ConfigText, note: (message: string) => void): Change[] {
  const { plan, secrets } = SERVICES[service];
  const project = projectOf(config);
  if (service === 'gitlab' && !project.hasModel)
    throw new UsageError(
      'No GitLab pipeline is written for MCP servers alone. Add a job that runs `probegate contain`',
    );
  // Not .tgz, which the usual .gitignore of a Node project leaves out.
  const copyName = `.${service}/probegate.tar.gz`;
  const install = planInstall(project, copyName);
  const watched = project.watched && [...project.watched, ...(install.copy ? [copyName] : [])];
  const { files, notes } = plan({ ...project, watched }, install);
  const changes = [...files, ...(install.copy ? [install.copy] : [])];
  refuseOverwriting(
    changes.map(({ file }) => file),
    'Move it away to have a new one written',
  );

  for (const message of [...install.notes, ...notes]) note(message);
  if (project.variables.length > 0) note(`Add as ${secrets}: ${project.variables.join(', ')}`);
  if (project.needsSetup) {
    note(
      `The target runs on the runner, so the job has to ${project.isStarted ? 'install what it needs' : 'set it up'}: see the comment in ${files.map(({ file }) => file).join(' and ')}`,
    );
  }
  if (project.hasLocalModel) {
    note(
      "The application's model is on this machine. Start one in the job too, or give the job a hosted model's address and add its host to `scope.hosts`",
    );
  }
  if (service === 'gitlab' && project.needsSandbox)
    note('The job needs bubblewrap and user namespaces, or `sandbox: { disposable: true }`: see docs/sandbox.md');
  if (watched)
    note("Only a change to a path under `watch` starts a run. Make sure that the agent's code is among them");
  return changes;
}
