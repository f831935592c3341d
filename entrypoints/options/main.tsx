import { render } from 'preact';
import { Options } from '../../src/ui/options/options';
import '../../src/ui/style.css';
import '../../src/ui/options/options.css';

render(<Options />, document.body);
