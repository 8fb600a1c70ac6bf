import { execFile } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { cached } from '../support';

const run = promisify(execFile);
const pom = fileURLToPath(new URL('pom.xml', import.meta.url));
const master = fileURLToPath(new URL('Master.java', import.meta.url));

/** A folder with Hadoop's jars in `lib`, from Maven Central, and the tests' ApplicationMaster in `classes`. */
export function fetchHadoop(version: string): Promise<string> {
  const recipe = [pom, master].map((file) => readFileSync(file, 'utf8')).join('');
  return cached(`hadoop-${version}`, recipe, async (folder) => {
    const lib = join(folder, 'lib');
    // Two fetches run at once, and Maven does not lock its shared repository.
    const repository = join(folder, 'repository');
    await run('mvn', [
      '--batch-mode',
      '--quiet',
      `--file=${pom}`,
      `-Dhadoop=${version}`,
      `-Dmaven.repo.local=${repository}`,
      '-DincludeScope=runtime',
      `-DoutputDirectory=${lib}`,
      `-DmarkersDirectory=${folder}`,
      'org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies',
    ]).catch((error: { stdout: string }) => {
      throw new Error(`Maven could not fetch Hadoop ${version}:\n${error.stdout}`, { cause: error });
    });
    rmSync(repository, { recursive: true });
    await run('javac', [
      '--release=17',
      '-proc:none',
      '-cp',
      `${lib}/*`,
      '-d',
      join(folder, 'classes'),
      master,
    ]);
  });
}
