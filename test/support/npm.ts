// npm tells its scripts where their own project is, and an install elsewhere must not hear it.
export const outsideNpm = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(?:package|config_local)/.test(name)),
);
