import { render } from 'preact';
import { Welcome } from '../../src/ui/welcome/welcome';
import '../../src/ui/style.css';

render(<Welcome />, document.body);
