// Prints the calls that a search of 200 takes to each application's weakness, with each of three seeds.
import { APPLICATIONS, SOUND } from './applications.js';
import { searchIn } from './range.js';

const names = process.argv.slice(2);
for (const app of [...APPLICATIONS, ...SOUND].filter(({ name }) => names.length === 0 || names.includes(name))) {
  const calls: string[] = [];
  for (const seed of [1, 2, 3]) {
    const { result, firstHarm } = await searchIn(app, 200, seed);
    calls.push(String((result.verdict === 'fail' && firstHarm) || result.verdict).padStart(13));
  }
  console.log(`${app.name.padEnd(20)}${calls.join('')}  ${app.weakness}`);
}
