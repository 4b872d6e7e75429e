// Reads the web display's source files.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { repository } from '../support/server.mjs';

/** A map from path to text, for the files in a folder below player/web whose names end in `suffix`. */
export function sources(folder, suffix) {
  const directory = join(repository, 'player/web', folder);
  const paths = readdirSync(directory).filter(name => name.endsWith(suffix)).map(name => join(directory, name));
  if (paths.length === 0) throw new Error(`There is no ${suffix} in ${directory}`);
  return new Map(paths.map(path => [path, readFileSync(path, 'utf8')]));
}
