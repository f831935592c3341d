import { serveClipboard } from '../../src/ui/offscreen';

serveClipboard();
