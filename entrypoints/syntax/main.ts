import { marked } from 'marked';
import manual from '../../docs/rules.md?raw';
import '../../src/ui/style.css';

// The other pages of the manual are not in the extension, so links become plain words.
const html = marked.parse(manual.replace(/\[([^\]]+)\]\([\w./#-]+\)/g, '$1'), { async: false });
document.body.innerHTML = `<main>${html}</main>`;
