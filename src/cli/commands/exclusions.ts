import { dirname, relative, resolve, sep } from 'node:path';
import ignore from 'ignore';
import type { Configuration } from '../configuration';
import { ignoreTest } from '../guard/origin';
import { repositoryOf } from '../project-file';

/**
 * `--exclude` takes the patterns of a .gitignore, from the working folder or the folder that is screened. In a folder,
 * `ignore_paths` counts too, from the top of the project.
 */
export function exclusionTest(
  patterns: readonly string[],
  { settings, projectFile }: Configuration,
): (file: string, folder?: string) => boolean {
  const excluded = ignore({ allowRelativePaths: true }).add(patterns.map((pattern) => pattern.replace(/^\.\//, '/')));
  const tests = new Map<string, (path: string) => boolean>();
  const isIgnored = (file: string, folder: string): boolean => {
    if (!tests.has(folder)) {
      const root = projectFile?.config ? dirname(projectFile.path) : (repositoryOf(resolve(folder)) ?? resolve(folder));
      tests.set(folder, ignoreTest(root, settings.ignore_paths));
    }
    return tests.get(folder)?.(resolve(file)) === true;
  };
  return (file, folder) =>
    ['.', folder ?? '.']
      .map((from) => relative(from, file).replaceAll(sep, '/'))
      .some((path) => !path.startsWith('../') && excluded.ignores(path)) ||
    (folder !== undefined && isIgnored(file, folder));
}
