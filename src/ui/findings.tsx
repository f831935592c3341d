import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { CutStatus } from '../schema/cut-status';
import type { Finding } from '../schema/report';
import type { Passage } from '../schema/source';
import type { Protection } from '../schema/views';
import { placeLabel } from '../text/labels';
import { Action } from './action';
import { askWorker } from './ask-worker';
import { groupFindings } from './finding-groups';
import { Words } from './words';

const CUT_STATUSES: Record<CutStatus, string> = {
  blanked: 'Withheld from agents.',
  marked: 'Not withheld: you can see it, so it is marked on the page.',
  editable: 'Not withheld: it is in a field or an editor.',
  fixed: 'Not withheld: it cannot be blanked.',
  'in-source': "Not fully withheld: the page's source still holds it.",
  contested: 'Not withheld: the page keeps putting it back.',
};

/** Each takes a page to be drawn. */
const MAX_IMAGES = 10;
const MAX_REASONS = 2;

interface FindingsProps {
  findings: readonly Finding[];
  /** Given for a page's own findings, which can be shown there and dismissed. */
  tabId?: number;
  cutStatuses?: Protection['cutStatuses'];
  /** For a PDF that this page read itself. */
  imageOf?(passage: number): string | undefined;
}

export function Findings({ findings, tabId, cutStatuses, imageOf }: FindingsProps): VNode | null {
  const statusOf = ({ frame = 0, passage }: Finding): CutStatus | undefined => cutStatuses?.[frame]?.[passage];
  return findings.length === 0 ? null : (
    <ul class="cards" aria-label="Findings">
      {groupFindings(findings).map(({ lead, findings: members, pieces, decoded }, index) => (
        <li key={`${lead.frame}:${lead.passage}:${lead.span.start}`}>
          {decoded && (
            <p class="decoded">
              <strong>It says: </strong>
              <bdi>{decoded}</bdi>
            </p>
          )}
          <blockquote dir="auto">
            {pieces.map(({ text, marked }) =>
              marked ? (
                <mark key={text}>
                  <Words text={text} />
                </mark>
              ) : (
                <Words key={text} text={text} />
              ),
            )}
          </blockquote>
          {lead.page && index < MAX_IMAGES && <PlaceImage place={lead} tabId={tabId} imageOf={imageOf} />}
          <p title={[...new Set(members.map(({ rule }) => rule))].join(', ')}>
            {[...new Set(members.map(({ description }) => `${description.replace(/\.$/, '')}.`))]
              .slice(0, MAX_REASONS)
              .join(' ')}
          </p>
          <p class="muted">
            <Place place={lead} /> {CUT_STATUSES[statusOf(lead) as CutStatus]}
          </p>
          {tabId !== undefined && (
            <div class="place">
              <ShowOnPage tabId={tabId} place={lead} words={decoded ?? pieces.map(({ text }) => text).join('')} />
              <Action
                look="link"
                does={{
                  type: 'dismiss',
                  tabId,
                  words: lead.decoded ?? lead.text,
                  fingerprints: members.flatMap(({ fingerprints }) => fingerprints),
                }}
              >
                Not an injection
              </Action>
            </div>
          )}
        </li>
      ))}
    </ul>
  );
}

function PlaceImage({
  place,
  tabId,
  imageOf,
}: { place: Finding } & Pick<FindingsProps, 'tabId' | 'imageOf'>): VNode | null {
  const { frame = 0, passage, page } = place;
  const [address, setAddress] = useState<string>();
  useEffect(() => {
    if (tabId === undefined) setAddress(imageOf?.(passage));
    else void askWorker({ type: 'image', tabId, frame, passage }).then(setAddress, () => undefined);
  }, [tabId, frame, passage]);
  return address ? <img class="place-image" src={address} alt={`Its place on page ${page}, outlined`} /> : null;
}

export function Place({
  place,
}: {
  place: Parameters<typeof placeLabel>[0] &
    Pick<Passage, 'where'> &
    Partial<Pick<Finding, 'quoted' | 'line' | 'path' | 'page' | 'heading' | 'precededBy'>>;
}): VNode {
  const { where, page, line, heading, precededBy } = place;
  const isInPage = line === undefined || place.path !== undefined;
  const isElement = place.channel !== 'header' && /^(?:[a-z][\w-]*(?:[#.]\S*)?)?$/.test(where);
  const parts = [
    placeLabel(place),
    place.quoted && 'quoted',
    isInPage ? !isElement && where : `line ${line}`,
    page && !where.endsWith(`page ${page}`) && `page ${page}`,
    heading && `under “${heading}”`,
    precededBy && `after “${precededBy}”`,
  ];
  return (
    <span title={where}>
      <Words text={`${parts.filter(Boolean).join(', ')}.`} />
    </span>
  );
}

interface ShowOnPageProps {
  tabId: number;
  place: Pick<Finding, 'frame' | 'passage' | 'page' | 'channel' | 'hiding' | 'decodedThrough'>;
  words: string;
}

export function ShowOnPage({ tabId, place, words }: ShowOnPageProps): VNode | null {
  const { frame, passage, channel } = place;
  const [isGone, setGone] = useState(false);
  if (frame === undefined || place.page || /^(?:header|url|property|bookmark)$/.test(channel)) return null;
  if (isGone) return <span role="status">No longer on the page</span>;
  const show = async (): Promise<void> => {
    if (!(await askWorker({ type: 'reveal', tabId, frame, passage, title: placeLabel(place), words })))
      return setGone(true);
    // The popup would cover what it points at.
    if (!location.search) close();
  };
  return (
    <button type="button" class="link" onClick={show}>
      Show on page
    </button>
  );
}
