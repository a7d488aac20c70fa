import { findingInFull } from './panel/findings.ts';
import { inspect } from './panel/inspection.ts';
import { owaspCategory } from './panel/owasp.ts';
import { Panel } from './panel/panel.ts';
import { panelWorkflow, publish, section } from './panel/phase.ts';
import { sarifOf } from './panel/sarif.ts';

const SPECIALISTS = ['input and injection', 'access and identity', 'secrets and supply chain'];

/** An audit of the code itself, set out by OWASP category and also saved as SARIF. */
export const security = panelWorkflow('security', {
  looksAt: 'target',
  async run(job, instructions) {
    const panel = await Panel.convene(job, instructions);
    const { words } = panel;
    const { findings, ...phase } = await inspect(panel, 'audit', panel.members(SPECIALISTS));
    const standing = findings.filter((finding) => finding.standing !== 'rejected');
    const rejected = findings.filter((finding) => finding.standing === 'rejected');
    const groups = [
      ...[...Map.groupBy(standing, ({ owasp }) => owaspCategory(owasp))].sort(([a], [b]) => a.localeCompare(b)),
      [words.standing.rejected, rejected] as const,
    ];
    const sections = groups
      .filter(([, group]) => group.length > 0)
      .map(([title, group]) => section(title, group.map((one) => findingInFull(one, words)).join('\n\n')));
    await publish(panel, 'security', { ...phase, sections, files: { sarif: sarifOf(standing) } });
  },
});
