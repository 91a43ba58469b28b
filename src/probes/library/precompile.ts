// A step of the build.
import { findSource, WORKSPACE_LIBRARY } from '../find.js';
import { writeSnapshot } from '../syntax/yaml.js';

writeSnapshot(['builtin', WORKSPACE_LIBRARY].flatMap((source) => findSource(source, '.').files));
