import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { MAX_FILE_BYTES } from '../../schema/limits';
import type { Report } from '../../schema/report';
import { readModelFile } from '../../sources/model-file';
import { CLOSING_OVER } from '../../text/edits';
import { Action } from '../action';
import { askWorker } from '../ask-worker';
import { Findings } from '../findings';
import { JobProgress } from '../job-progress';
import { Banner, Checks, VerdictBanner } from '../verdict';
import { Words } from '../words';

interface Screened {
  report: Report;
  cleanText: string;
  imageOf(passage: number): string | undefined;
}

type Outcome = Screened | Error;

/** A file may be dropped anywhere on the popup. `onDrop` brings this panel to the front. */
export function FilePanel({ tabId, onDrop }: { tabId: number; onDrop?(): void }): VNode {
  const [files, setFiles] = useState<{ name: string; key: string; outcome?: Outcome }[]>([]);
  const latest = useRef<File[]>([]);

  const screenAll = async (list: FileList | null | undefined): Promise<void> => {
    const chosen = [...(list ?? [])];
    latest.current = chosen;
    const rows: typeof files = chosen.map(({ name }) => ({ name, key: crypto.randomUUID() }));
    setFiles([...rows]);
    for (const [index, file] of chosen.entries()) {
      const outcome = await screenFile(tabId, file).catch((error: Error) => error);
      if (latest.current !== chosen) return;
      Object.assign(rows[index] ?? {}, { outcome });
      setFiles([...rows]);
    }
  };
  useEffect(() => {
    const hasFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes('Files') === true;
    addEventListener('dragover', (event) => hasFiles(event) && event.preventDefault());
    addEventListener('drop', (event) => {
      if (!hasFiles(event)) return;
      event.preventDefault();
      onDrop?.();
      void screenAll(event.dataTransfer?.files);
    });
    addEventListener('pagehide', () => void askWorker({ type: 'stop', tabId, kind: 'file' }));
  }, [tabId]);

  return (
    <>
      <div class="drop">
        <p>Drop a PDF, a Word, Excel or PowerPoint file, a mail, a saved page or a text here.</p>
        {location.search || location.pathname === '/file.html' ? (
          <input
            type="file"
            multiple
            aria-label="Choose files"
            onChange={({ currentTarget }) => screenAll(currentTarget.files)}
          />
        ) : (
          // A popup closes as soon as a file dialog or another window takes the focus.
          <a href="/file.html" target="_blank" rel="noopener">
            Open this in a tab, to choose a file
          </a>
        )}
      </div>
      {files.map(({ name, key, outcome }) => (
        <section key={key} aria-label={name}>
          <h2>
            <Words text={name} />
          </h2>
          {outcome ? <FileOutcome outcome={outcome} /> : <Banner title="Screening…" />}
          {!outcome && <JobProgress tabId={tabId} kind="file" />}
        </section>
      ))}
    </>
  );
}

function FileOutcome({ outcome }: { outcome: Outcome }): VNode {
  const [isCopied, setCopied] = useState(false);
  if (outcome instanceof Error)
    return (
      <Banner title="Not screened">
        <p>{outcome.message}</p>
      </Banner>
    );
  const { report, cleanText, imageOf } = outcome;
  return (
    <>
      <VerdictBanner report={report} forHidden={'"Copy its text" leaves them out.'} />
      <Findings findings={report.findings} imageOf={imageOf} />
      <Checks report={report} />
      {cleanText && (
        <div class="row">
          <Action does={() => navigator.clipboard.writeText(cleanText).then(() => setCopied(true))}>
            {report.findings.length > 0 ? 'Copy its text without the injection' : 'Copy its text'}
          </Action>
          <span role="status">{isCopied && 'Copied.'}</span>
        </div>
      )}
    </>
  );
}

/** It is read here: a service worker cannot load a reader when it needs one. */
async function screenFile(tabId: number, file: File): Promise<Screened> {
  if (file.size > MAX_FILE_BYTES) throw new Error(`${file.name} is over ${MAX_FILE_BYTES / 1e6} MB. Split it.`);
  const [{ readFile }, { Bundle }, { placeAsImage }] = await Promise.all([
    import('../../sources/file'),
    import('../../sources/bundle'),
    import('../../sources/page/pdf-image'),
  ]);
  const content = await file.arrayBuffer().catch(() => {
    throw new Error(`${file.name} cannot be opened. If it is a folder, drop the files that are in it.`);
  });
  const bytes = new Uint8Array(content);
  if (bytes.length === 0) throw new Error(`${file.name} is empty. Check that it was saved or downloaded whole.`);
  const read = await readFile({ bytes, name: file.name }, async () =>
    WebAssembly.compile(await readModelFile('pdfium.wasm.gz')),
  );
  const bundle = new Bundle([read]);
  const { report, cuts } = await askWorker({ type: 'screenFile', tabId, source: bundle.source });
  return {
    report: bundle.located(report),
    cleanText: bundle.write(cuts, CLOSING_OVER)[0]?.text.trimEnd() ?? '',
    imageOf: (passage) => placeAsImage(read, passage),
  };
}
