import { z } from 'zod';
import { readPrompt } from '../../../process/prompt.ts';
import { claimSchema, type Finding, findingLine, mergeFindings, rulingSchema } from './findings.ts';
import { owaspCategories } from './owasp.ts';
import { agentsOf, labelOf, type Member, type Panel } from './panel.ts';
import { bullets, type Phase } from './phase.ts';
import { json } from './readers.ts';

export interface Inspection extends Omit<Phase, 'sections'> {
  findings: Finding[];
}

/** Specialists report, each cited line is looked up, a verifier rules, and duplicates are merged. */
export async function inspect(panel: Panel, prompt: 'review' | 'audit', specialists: Member[]): Promise<Inspection> {
  const { job, words } = panel;
  const subject = await job.show('subject', job.subject);
  if (!subject) return { findings: [], facts: [words.nothingToReview], summary: '', warned: true };

  const round = await panel.require(
    'specialists',
    specialists,
    ({ role }) => ({
      prompt: readPrompt(`seats/${prompt}`, { role, request: job.request, subject, owasp: owaspCategories() }),
    }),
    json(z.object({ findings: z.array(claimSchema) })),
  );
  const claims = round.answers.flatMap((answer) =>
    answer.value.findings.map((claim) => ({ ...claim, by: [labelOf(answer)] })),
  );
  const paths = await job.locate('citations', claims);
  const cited = claims.map((claim, index) => ({
    ...claim,
    id: index + 1,
    file: paths[index] ?? claim.file,
    exists: Boolean(paths[index]),
  }));

  const toVerify = cited
    .filter(({ exists }) => exists)
    .map(({ id, file, line, title, detail }) => JSON.stringify({ finding: id, file, line, title, detail }));
  // Best is an agent that reported nothing, and an agent that has just failed is no candidate.
  const reported = (agent: string): number => claims.filter(({ by }) => by[0]?.startsWith(`${agent} `)).length;
  const unseated = panel.lineup.ready.filter((agent) => !specialists.some((member) => member.agent === agent));
  const verifiers = [...agentsOf(round), ...unseated].toSorted((a, b) => reported(a) - reported(b));
  const check = await panel.askOne(
    'verify',
    'verifier',
    toVerify.length > 0 ? verifiers : [],
    readPrompt('seats/verify', { subject, findings: toVerify.join('\n') }),
    json(z.object({ rulings: z.array(rulingSchema) })),
  );

  const [verifier] = check.answers;
  const findings = mergeFindings(
    cited.map((claim): Finding => {
      const ruling = claim.exists ? verifier?.value.rulings.find(({ finding }) => finding === claim.id) : undefined;
      if (!ruling)
        return { ...claim, standing: 'unverified', why: claim.exists ? words.notVerified : words.noSuchLine };
      const { verdict, why, sameAs } = ruling;
      return { ...claim, standing: verdict === 'unsure' ? 'unverified' : verdict, why, sameAs };
    }),
  );
  const count = (standing: Finding['standing']): number => findings.filter((one) => one.standing === standing).length;
  return {
    findings,
    facts: [
      words.findings(count('confirmed'), count('unverified'), count('rejected')),
      ...panel.attendance(round),
      ...panel.absences(check),
      ...(verifier ? [words.verifiedBy(verifier.agent)] : []),
    ],
    summary: bullets(findings.filter(({ standing }) => standing !== 'rejected').map((one) => findingLine(one, words))),
    warned: round.failures.length > 0 || count('unverified') > 0,
  };
}
