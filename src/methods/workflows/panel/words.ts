import type { AgentStatus } from '../../../core/agent.ts';
import type { Language } from '../../../core/route.ts';
import { count } from '../../../core/text.ts';

/** A seat's problem is one of these causes, or its agent's own message. */
const explain =
  (causes: Record<'nonsense' | 'timeout' | 'limit' | 'budget', string>) =>
  (problem: string): string =>
    new Map(Object.entries(causes)).get(problem) ?? problem;

const en = {
  answered: (n: number, of: number) => `${n} of ${of} answered`,
  noAnswer: (who: string, why: string) => `No answer from ${who}: ${why}`,
  problem: explain({
    nonsense: 'what it said was not what was asked for.',
    timeout: 'it ran out of time.',
    limit: 'it is at its rate or quota limit.',
    budget: 'it used up its share of the budget.',
  }),
  skipped: (agent: string, state: AgentStatus['state']) =>
    `${agent} skipped: ${state === 'absent' ? 'not installed' : 'not logged in'}.`,
  oneProvider: (agent: string) => `One provider: every answer is from ${agent}, in different roles.`,
  summedUpBy: (agent: string) => `Summed up by ${agent}.`,
  notSummedUp: 'Nobody summed up, so the answers stand side by side.',
  everyAnswer: 'Every answer',

  debate: (rounds: number, style: string, mode: string) => `${count(rounds, 'round')}, ${style}, ${mode}.`,
  round: (n: number) => `Round ${n}`,
  blinded: "No seat saw another's answer, so none summed up. These are their last positions.",

  proposals: 'What each seat proposed',
  vote: 'Vote',
  ayes: (n: number, of: number) => `${n} of ${of}`,
  dissent: 'Dissent',
  agreed: (n: number, of: number, all: number) => `${n} of ${of} requirements have a majority, ${all} every vote.`,

  builtBy: (agent: string) => `Built by ${agent}.`,
  split: (parts: number, agent: string) => `Split into ${parts} parts, then joined by ${agent}.`,
  score: (score: number, threshold: number) => `Score ${score} of 100; the threshold is ${threshold}.`,
  checks: { passed: 'The checks pass.', failed: 'The checks fail.', none: 'The project has no checks.' },
  rubricBy: (agent: string, points: number, of: number) => `Rubric by ${agent}: ${points} of ${of} points.`,
  ownRubric: (agent: string) => `${agent} also wrote code here; it graded in a new session, as a reviewer.`,
  noRubric: 'Nobody gave a rubric, so it adds no points.',
  rubric: 'Rubric',
  below: (repairs: number) => `The work did not pass the quality gate, after ${count(repairs, 'repair')}.`,
  nothingBuilt: 'Nothing was changed, so there is nothing to score.',

  met: (n: number, of: number) => `${n} of ${of} requirements are met, by majority.`,
  notReady: 'It is not ready to hand over.',
  wholeRequest: 'The work does what the request asks.',

  nothingToReview: 'There is nothing to look at: no change, or no file that git would keep.',
  findings: (confirmed: number, unverified: number, rejected: number) =>
    `${count(confirmed, 'confirmed finding')}, ${unverified} unverified, ${rejected} rejected.`,
  verifiedBy: (agent: string) => `Verified by ${agent}.`,
  standing: { confirmed: 'Confirmed', unverified: 'Unverified', rejected: 'Rejected' },
  noSuchLine: 'The cited file or line does not exist.',
  notVerified: 'No verifier ruled on it.',
  foundBy: 'Found by',
  verifier: 'Verifier',
  sentBack: (agent: string) => `The confirmed findings went back to ${agent}, which changed the code.`,
  leftAlone: (agent: string) => `The confirmed findings went back to ${agent}, which changed nothing.`,

  pause: (done: string, next: string) => `${done} is done. Go on to ${next}?`,
  noted: (next: string) => `Noted: it goes with the request from here on. Go on to ${next}?`,
  goOn: 'Go on',
  stop: 'Stop here',
};

export type PanelWords = typeof en;

const zh: PanelWords = {
  answered: (n, of) => `${of} 个席位中 ${n} 个作答`,
  noAnswer: (who, why) => `${who} 未作答：${why}`,
  problem: explain({
    nonsense: '答非所问。',
    timeout: '超时。',
    limit: '已达速率或配额上限。',
    budget: '已用完它那份预算。',
  }),
  skipped: (agent, state) => `已跳过 ${agent}：${state === 'absent' ? '未安装' : '未登录'}。`,
  oneProvider: (agent) => `只有一家：所有回答都来自 ${agent}，只是角色不同。`,
  summedUpBy: (agent) => `由 ${agent} 汇总。`,
  notSummedUp: '无人汇总，各回答并列如下。',
  everyAnswer: '全部回答',

  debate: (rounds, style, mode) => `${rounds} 轮，${style}，${mode}。`,
  round: (n) => `第 ${n} 轮`,
  blinded: '各席位都没看到别人的回答，因此无人汇总。以下是各自最后的立场。',

  proposals: '各席位的提议',
  vote: '投票',
  ayes: (n, of) => `${of} 票中 ${n} 票`,
  dissent: '异议',
  agreed: (n, of, all) => `${of} 条需求中 ${n} 条过半数，${all} 条全票。`,

  builtBy: (agent) => `由 ${agent} 实现。`,
  split: (parts, agent) => `拆成 ${parts} 部分，再由 ${agent} 整合。`,
  score: (score, threshold) => `得分 ${score}（满分 100），门槛为 ${threshold}。`,
  checks: { passed: '检查通过。', failed: '检查未通过。', none: '项目没有检查。' },
  rubricBy: (agent, points, of) => `${agent} 评分：${points} 分（满分 ${of}）。`,
  ownRubric: (agent) => `${agent} 也参与了编写；它在新会话中以评审身份打分。`,
  noRubric: '无人评分，这一项不加分。',
  rubric: '评分',
  below: (repairs) => `修复 ${repairs} 次后，仍未通过质量门槛。`,
  nothingBuilt: '没有任何改动，无从评分。',

  met: (n, of) => `按多数意见，${of} 条需求中 ${n} 条已满足。`,
  notReady: '尚不能交付。',
  wholeRequest: '成果做到了请求所要求的。',

  nothingToReview: '没有可看的内容：没有改动，或没有 git 会保留的文件。',
  findings: (confirmed, unverified, rejected) =>
    `已确认 ${confirmed} 个问题，${unverified} 个未核实，${rejected} 个被驳回。`,
  verifiedBy: (agent) => `由 ${agent} 核实。`,
  standing: { confirmed: '已确认', unverified: '未核实', rejected: '已驳回' },
  noSuchLine: '所引用的文件或行不存在。',
  notVerified: '没有核实者给出结论。',
  foundBy: '发现者',
  verifier: '核实者',
  sentBack: (agent) => `已确认的问题交回给 ${agent}，它修改了代码。`,
  leftAlone: (agent) => `已确认的问题交回给 ${agent}，它没有改动。`,

  pause: (done, next) => `${done} 已完成。继续 ${next} 吗？`,
  noted: (next) => `已记下，之后会随请求一起提供。继续 ${next} 吗？`,
  goOn: '继续',
  stop: '到此为止',
};

/** These go into saved documents, which are written below the layer of the cards. */
export function panelWords(language: Language): PanelWords {
  return { en, zh }[language];
}
