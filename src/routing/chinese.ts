import { type Imperative, kindsByVerb, SKILL } from './imperative.ts';

const VERBS = kindsByVerb({
  code: '重构|实现|调试|封装|接入|对接|抽取|抽离|抽成|抽出|提取|迁移|重命名|注释掉|适配|回滚|容器化|集成',
  repair: '修复|修正|修好|修掉|修|解决|优化|处理|审计|fix',
  probe: '排查|定位|查一下|查下|查查',
  change:
    '添加|增加|新增|加上|加入|加|补充|补上|补全|补|修改|更改|改成|改为|改用|改|更新|升级|降级|删除|删掉|删|去掉|移除|清理|替换|换成|换|切换|拆分|拆成|拆|合并|重写|改造|调整|升到|升至|降到|调成|调到|调大|调小|设置|设为|设成|配置|支持|启用|禁用|开启|关闭|关掉|统一|完善|引入|转成|转换|移到|挪到|隐藏|居中',
  make: '开发|搭建|搭|构建|创建|新建|编写|写|做|生成|弄|搞|建|执行|出',
  plan: '规划|设计|制定|梳理|计划',
});
const VERB = [...VERBS.keys()].toSorted((one, other) => other.length - one.length).join('|');

const LEAD_IN =
  /^(?:[\s\p{P}]|请你?|麻烦你?|帮我们?|帮忙|替我|给我|你|能不能|能否|可不可以|可以|能|那么?|好的?|嗯|先|再|然后|顺便|另外|现在|马上|赶紧|直接|快|去(?!掉|除)|来|开始|继续|重新|只|(?:我想|我要|需要)(?:让|请)?你|让 ?claude ?)*/u;
/** "把 X 改成 Y", "给 X 加上 Y": the thing comes before the verb. */
const FRONTED = new RegExp(
  `^(?:把|将|给|为(?!什么|啥|何|了)|在|用|对|从|按|根据|基于|针对|使用)(.{1,80}?)(${VERB})(.*)`,
);
const VERB_FIRST = new RegExp(`^(${VERB})(.*)`);
/** "登录接口修一下", "登录接口帮我修复": the topic, then a sign of asking. */
const TOPIC_FIRST = new RegExp(`^(.{1,60}?)(?:(?:帮我|帮忙|请|麻烦)(${VERB})|(${VERB})(?=一?下|一个|个|成|掉))(.*)`);
const DELETES = /^把(.{1,60}?)(删|去掉|删掉|移除)了吧?\P{L}*$/u;
const RUNS_SKILL = new RegExp(
  `^(?:(?:用|使用|跑|运行|执行|加载|升级|更新|调用|做)(?:一?下|一遍|一次|个)? ?|[对给在把].{1,40}?(?:跑|运行|执行|做|用)(?:一?下|一遍|一次|个)? ?)${SKILL}`,
);

/** Someone else's doing, something done or under way, a refusal, or an opinion. */
const NO_ORDER =
  /^(?:我|他|她|咱|大家|别|不|没|甭|无需|暂)|说(?!明)|告诉|还没|又|已经|刚才|刚刚|刚把|昨天|上周|正在|终于|(?<![识区级分类性特])别[再去改动把给加删写修]|不要[改动把给加删写修]|不用|[好完]了\P{L}*$|(?:真|很|太|挺|好|超|特别|有点|比较)是?(?:难|累|烦|麻烦|痛苦|重要|简单|容易|无聊|费|爽|头疼|有意思)|花了|是个|是一|的时候\P{L}*$|的话|中\P{L}*$|失败了|成功了/u;
/** After a verb, these make it past, or a description. */
const NOT_AFTER_ORDER = /^(?:[的了完得不]|过(?!滤|期)|好了)/;
/** As often nouns, so "开发环境" is no imperative. They need a "请", or a word that begins an object. */
const NOUN_FIRST =
  /^(?:开发|设计|配置|更新|支持|计划|处理|集成|设置|定位|构建|规划|审计|执行|出|做|写|搞)(?![一个份套下点些]|\P{Script=Han}|单元?测|测试)/u;
/** "升级数据库了" is news. */
const NEWS = /^[^把将].*了\P{L}*$/u;
const BARE = /^(?:一?下|掉|它|这个|那个|问题|吧|吗|谢谢|原因|\P{L})*$/u;

export function chineseImperative(clause: string): Imperative | undefined {
  const text = clause.replace(LEAD_IN, (lead) => (lead.endsWith('/') ? '/' : ''));
  if (NO_ORDER.test(text) || NOUN_FIRST.test(clause) || (text === clause && NEWS.test(text))) return undefined;
  const skill = RUNS_SKILL.exec(text)?.[0];
  if (skill) return { kind: 'skill', verb: skill, object: '', work: text };
  const [before, verb, after] = partsOf(text) ?? [];
  const kind = VERBS.get(verb ?? '');
  if (!kind || !verb || NOT_AFTER_ORDER.test(after ?? '')) return undefined;
  const work = text.replace(/(?:关于|有关|介绍|讲解).{0,40}的/, '');
  // A noun comes after all that describes it.
  const thing = /^[把将]/.test(text) || BARE.test(after ?? '') ? before : after;
  const object =
    BARE.test(thing ?? '') && !/[Ⓐ-Ⓩ]/.test(thing ?? '') ? '' : (thing?.split('的').findLast(Boolean) ?? '');
  return { kind, verb, object, work };
}

function partsOf(text: string): [before?: string, verb?: string, after?: string] | undefined {
  const first = VERB_FIRST.exec(text);
  if (first) return ['', first[1], first[2]];
  const fronted = DELETES.exec(text) ?? FRONTED.exec(text);
  if (fronted) return [fronted[1], fronted[2], fronted[3]];
  const topic = TOPIC_FIRST.exec(text);
  return topic && !/[我他她]|[想要会该说在了]$/.test(topic[1] ?? '')
    ? [topic[1], topic[2] ?? topic[3], topic[4]]
    : undefined;
}
