import type { Finding } from './findings.ts';
import { owaspCategory } from './owasp.ts';

const LEVELS = { critical: 'error', high: 'error', medium: 'warning', low: 'note' } as const;

/** SARIF 2.1.0, with one rule for each CWE. A place that does not exist is not given as a location. */
export function sarifOf(findings: Finding[]): string {
  const ruleOf = ({ cwe }: Finding): string => cwe ?? 'unclassified';
  const rules = [...Map.groupBy(findings, ruleOf)].map(([id, group]) => {
    const cwe = /\d+/.exec(id)?.[0];
    const categories = group.map(({ owasp }) => `OWASP ${owaspCategory(owasp)}`);
    return {
      id,
      shortDescription: { text: group[0]?.title },
      helpUri: cwe && `https://cwe.mitre.org/data/definitions/${cwe}.html`,
      properties: { tags: ['security', ...(cwe ? [`external/cwe/cwe-${cwe}`] : []), ...new Set(categories)] },
    };
  });
  const results = findings.map((finding) => {
    const { standing, severity, title, detail, file, line, exists, by, owasp } = finding;
    const uri = file.toWellFormed().split('/').map(encodeURIComponent).join('/');
    const text = [standing === 'confirmed' ? title : `Unverified: ${title}`, detail].filter(Boolean).join('\n\n');
    return {
      ruleId: ruleOf(finding),
      level: standing === 'confirmed' ? LEVELS[severity] : 'note',
      message: { text },
      locations: exists ? [{ physicalLocation: { artifactLocation: { uri }, region: { startLine: line } } }] : [],
      properties: { verified: standing === 'confirmed', severity, owasp: owaspCategory(owasp), foundBy: by },
    };
  });
  const run = { tool: { driver: { name: 'Deputy', rules } }, results };
  const log = { $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [run] };
  return `${JSON.stringify(log, null, 2)}\n`;
}
