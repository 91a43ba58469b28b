// Libraries that most runs do without. Each is loaded at its first use, which spares every start some sixty files.
import { createRequire } from 'node:module';

const load = createRequire(import.meta.url);

function onUse<Library>(name: string): () => Library {
  let library: Library | undefined;
  return () => {
    library ??= load(name) as Library;
    return library;
  };
}

export const csvParse = onUse<typeof import('csv-parse/sync')>('csv-parse/sync');
export const entities = onUse<typeof import('entities/decode')>('entities/decode');
export const jsonc = onUse<typeof import('jsonc-parser')>('jsonc-parser');
export const randexp = onUse<typeof import('randexp')>('randexp');
export const tinyglobby = onUse<typeof import('tinyglobby')>('tinyglobby');
export const which = onUse<typeof import('which')>('which');
