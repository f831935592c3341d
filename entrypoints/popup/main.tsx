import { render } from 'preact';
import { Popup, targetTabId } from '../../src/ui/popup/popup';
import '../../src/ui/style.css';

void targetTabId().then((tabId) => render(<Popup tabId={tabId} />, document.body));
