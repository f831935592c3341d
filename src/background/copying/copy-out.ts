import { isAlarm } from '../../schema/alarm';
import type { Report } from '../../schema/report';
import { withWarning } from '../../screen/warning';
import { writeClipboard } from './clipboard';
import { rememberCopy } from './own-copies';

/** Puts screened text on the clipboard, behind a warning if it alarmed. `afterword` is ours, and stays outside the fence. */
export async function writeForAgent(text: string, report: Report, site: string, afterword?: string): Promise<void> {
  const body = isAlarm(report.verdict) ? withWarning(text, report, site) : text;
  const copied = afterword ? `${body}\n\n${afterword}` : body;
  if (copied !== text) await rememberCopy(copied, report);
  await writeClipboard(copied);
}
