import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Served, serve } from '../browser/serve';

const FOLDER = join(import.meta.dirname, 'pages');
export const DEMO_PAGES = ['clean.html', 'flagged.html', 'hidden.html'];

export function serveDemo(): Promise<Served> {
  return serve((request, response) => {
    const file = readdirSync(FOLDER).find((name) => request.url === `/${name}`);
    if (!file) return void response.writeHead(404).end();
    response.writeHead(200, { 'content-type': `text/${file.split('.')[1]}; charset=utf-8` });
    response.end(readFileSync(join(FOLDER, file)));
  });
}
