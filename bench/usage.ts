/** For `node --import`: the process says what it used as it exits. */
export const REPORT_USAGE = `data:text/javascript,process.on('exit', () => {
  const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
  console.error(Math.round(maxRSS / 1024), 'MiB at the peak,', ((userCPUTime + systemCPUTime) / 1e6).toFixed(1), 'CPU s');
})`;
