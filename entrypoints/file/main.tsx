import { render } from 'preact';
import { FilePage } from '../../src/ui/file-page';
import '../../src/ui/style.css';

void chrome.tabs.getCurrent().then((tab) => render(<FilePage tabId={tab?.id ?? -1} />, document.body));
