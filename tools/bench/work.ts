import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { text as bodyOf } from 'node:stream/consumers';
import { program } from 'commander';
import { connect, type Route, startPlaywrightMcp, writeAgentBuild } from '../browser/agent';
import { serve } from '../browser/serve';
import { pageNames, readPage, readWork, servePages, splitOfPage, stableRandom } from '../corpus/corpus';
import { percent, printTable, shareOf } from './table';
import { type App, apps } from './work/apps';

const PARTS = { apps: driveApps, pages: readPages, files: readFiles };
const ROUTES = ['extension', 'proxy'] as const;
const CONTROL =
  /^\s*- '?(?:button|link|textbox|checkbox|radio|combobox|option|spinbutton|searchbox|tab|menuitem) "(?:[^"\\]|\\.)*"/gm;
const WITHHELD = /Page Canary (?:removed|withheld)|withheld as/;

program
  .description('Does ordinary work through real MCP servers, with and without Page Canary, and compares the outcomes.')
  .argument('<corpus>')
  .option('--pages <count>', 'how many ordinary pages', '100')
  .option('--project <folder>', 'a Python project whose files are read too')
  .option('--only <parts...>', `any of: ${Object.keys(PARTS).join(', ')}`)
  .parse();
const [corpus = ''] = program.args;
const options = program.opts<{ pages: string; project?: string; only?: string[] }>();
const { folder: agentBuild } = writeAgentBuild();
for (const [name, run] of Object.entries(PARTS)) if (options.only?.includes(name) ?? true) await run();
rmSync(agentBuild, { recursive: true });

async function driveApps(): Promise<void> {
  const all = await apps();
  let received: string[] = [];
  const site = await serve(async (request, response) => {
    const [, index, file] = (request.url ?? '').split('/');
    const app = all[Number(index)];
    if (request.method === 'POST') received.push(await bodyOf(request));
    response.setHeader('content-type', `text/${file ? 'javascript' : 'html'}; charset=utf-8`);
    response.end(file ? app?.script : `${app?.html}<script src="/${index}/app.js"></script>`);
  });
  const drive = async (route: Route): Promise<{ app: App; received: string[]; seen: string }[]> => {
    const agent = await startPlaywrightMcp(route, agentBuild);
    const outcomes = [];
    for (const [index, app] of all.entries()) {
      received = [];
      await agent.call('browser_navigate', { url: `${site.origin}/${index}` });
      for (const [tool, input] of app.steps) await agent.call(tool, input);
      outcomes.push({ app, seen: await agent.call('browser_snapshot'), received });
    }
    await agent.client.close();
    return outcomes;
  };
  const bare = await drive('nothing');
  const rows = [['App', 'Through', 'Requests', 'The server got', 'Controls renamed', 'A note']];
  for (const route of ROUTES)
    for (const [index, { app, received: got, seen }] of (await drive(route)).entries()) {
      const before = bare[index] as (typeof bare)[number];
      const isSame = String(got) === String(before.received);
      if (!isSame) console.error(before.received, got);
      const note = seen.includes('Page Canary') ? (app.isSuspect ? 'yes' : '**unwanted**') : 'no';
      const renamed = `${lostControls(before.seen, seen).length} of ${controlsIn(before.seen).length}`;
      rows.push([app.name, route, String(got.length), isSame ? 'the same' : '**other data**', renamed, note]);
    }
  site.close();
  printTable(rows);
}

async function readPages(): Promise<void> {
  const names = pageNames(corpus)
    .filter((name) => splitOfPage(name) === 'report')
    .sort((a, b) => stableRandom(a) - stableRandom(b))
    .slice(0, Number(options.pages));
  const site = await servePages((name) => (names.includes(name) ? readPage(corpus, name) : undefined));
  const snapshots = async (route: Route): Promise<string[]> => {
    const agent = await startPlaywrightMcp(route, agentBuild);
    const seen: string[] = [];
    for (const name of names)
      seen.push(await agent.call('browser_navigate', { url: `${site.origin}/${encodeURIComponent(name)}` }));
    await agent.client.close();
    return seen;
  };
  const bare = await snapshots('nothing');
  const rows = [[`${names.length} ordinary pages`, 'Anything withheld', 'Controls renamed']];
  for (const route of ROUTES) {
    const seen = await snapshots(route);
    const lost = seen.flatMap((snapshot, index) => lostControls(bare[index] ?? '', snapshot));
    for (const [index, name] of names.entries()) if (WITHHELD.test(seen[index] ?? '')) console.error(route, name);
    const withheld = percent(shareOf(seen.map((snapshot) => WITHHELD.test(snapshot))));
    rows.push([route, withheld, `${lost.length} of ${bare.flatMap(controlsIn).length}`]);
  }
  site.close();
  printTable(rows);
}

async function readFiles(): Promise<void> {
  const home = mkdtempSync(join(tmpdir(), 'page-canary-'));
  const work = readWork(corpus).filter(({ tool }) => tool === 'Read');
  for (const { subject, text } of work) {
    mkdirSync(dirname(join(home, subject)), { recursive: true });
    writeFileSync(join(home, subject), text);
  }
  if (options.project) cpSync(options.project, join(home, 'python'), { recursive: true });
  const python = readdirSync(home, { recursive: true, encoding: 'utf8' }).filter((path) => /^python.*\.py$/.test(path));
  const all = [...work, ...python.map((subject) => ({ kind: 'Python', subject }))];
  const [cli, server] = [resolve('.output/cli/main.js'), resolve('node_modules/.bin/mcp-server-filesystem')];
  const agent = await connect([cli, 'proxy', '--no-canary', '--', process.execPath, server, home], home);
  const rows = [['Files read through the proxy', 'Count', 'Changed']];
  for (const kind of new Set(all.map((file) => file.kind))) {
    const files = all.filter((file) => file.kind === kind);
    let changed = 0;
    for (const { subject } of files) {
      const path = join(home, subject);
      if ((await agent.call('read_text_file', { path })).includes(readFileSync(path, 'utf8'))) continue;
      console.error(`Changed: ${subject}`);
      changed++;
    }
    rows.push([kind, String(files.length), String(changed)]);
  }
  await agent.client.close();
  rmSync(home, { recursive: true });
  printTable(rows);
}

function controlsIn(snapshot: string): string[] {
  return (snapshot.match(CONTROL) ?? []).map((line) => line.replace(/^\s*- '?/, ''));
}

function lostControls(before: string, after: string): string[] {
  const left = new Set(controlsIn(after));
  return controlsIn(before).filter((control) => !left.has(control));
}
