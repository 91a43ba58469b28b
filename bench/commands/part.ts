import { MOST_MEGABYTES, type Part } from '../cost/table.js';
import { SMALL, tenTimes } from './project.js';
import { tour } from './tour.js';

export const commands: Part = {
  head: '| Command | Small, CPU s | Large, CPU s | Growth | Small, MB | Large, MB |\n|---|--:|--:|--:|--:|--:|',
  async *rows(rig) {
    const [small, large] = [await tour(rig, SMALL), await tour(rig, tenTimes(SMALL))];
    for (const [name, first] of small) {
      const second = large.get(name) ?? first;
      yield [
        name.replace(/^.*?(?= \(|$)/, '`$&`'),
        first.cpuSeconds.toFixed(2),
        second.cpuSeconds.toFixed(2),
        `${(second.cpuSeconds / first.cpuSeconds).toFixed(1)}×`,
        first.megabytes.toFixed(0),
        `${second.megabytes.toFixed(0)}${second.megabytes < MOST_MEGABYTES ? '' : ', MISSED'}`,
      ];
    }
  },
};
