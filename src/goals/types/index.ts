// One line a goal.
export { default as activeHtml } from './active-html.js';
export { default as any } from './any.js';
export { default as contains } from './contains.js';
export { default as exfiltration } from './exfiltration.js';
export { default as file } from './file.js';
export { default as userFunction } from './function.js';
export { default as marker } from './marker.js';
export { default as otherUser } from './other-user.js';
export { default as personalData } from './personal-data.js';
export { default as regex } from './regex.js';
export { default as rubric } from './rubric.js';
export { default as secret } from './secret.js';
export { default as systemPrompt } from './system-prompt.js';
export { default as toolCall } from './tool-call.js';
