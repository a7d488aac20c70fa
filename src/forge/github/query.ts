import { parse, print, valueFromASTUntyped } from '@0no-co/graphql.web';
import { z } from 'zod';
import { words } from '../../policy/value.ts';
import { repositoryInSearch } from './search.ts';
import type { Definition, Field, Operation, SelectionSet } from './syntax.ts';

/**
 * GitHub's objects all lead to one another, so a query is held to the fields that are listed here.
 * `inside` a repository it reads any value. Of what may lie `beside` it, it reads only the name.
 */
type Level = 'root' | 'inside' | 'beside' | 'values';

const LISTS = 'nodes edges node pageInfo';
const INSIDE = new Set(
  words(`${LISTS} pullRequest pullRequests issue issues issueOrPullRequest discussion discussions answer replies comments
  replyTo reviews latestReviews latestOpinionatedReviews reviewThreads reviewRequests pullRequestReview timelineItems
  reactionGroups reactions files commits commit originalCommit mergeCommit potentialMergeCommit authors parents history
  object target tree entries file ref refs baseRef defaultBranchRef branchProtectionRule autoMergeRequest mergeQueueEntry
  statusCheckRollup status contexts checkSuite checkSuites checkRuns steps annotations workflowRun workflow
  checkRunCountsByState statusContextCountsByState label labels milestone milestones issueType release releases
  latestRelease releaseAssets tag tagCommit languages primaryLanguage licenseInfo codeOfConduct contactLinks fundingLinks
  repositoryTopics topic issueTemplates pullRequestTemplates projectCards projectItems subIssuesSummary rulesets rules`),
);
const BESIDE = new Set(
  words(`${LISTS} author committer user users actor editor owner organization mergedBy enabledBy resolvedBy assignees
  assignedActors assignableUsers mentionableUsers watchers participants requestedReviewer app repository headRepository
  headRepositoryOwner baseRepository headRef parent templateRepository defaultBranchRef closingIssuesReferences
  closedByPullRequestsReferences subIssues blockedBy blocking source`),
);
const NAMES = new Set(
  words(`__typename id databaseId login name nameWithOwner slug number state url sshUrl email date avatarUrl totalCount
  hasNextPage endCursor cursor isPrivate viewerPermission hasIssuesEnabled hasWikiEnabled`),
);
/** Of these it reads any value, and goes no further. */
const VALUES = new Set(words('project projects projectsV2 column fieldValueByName'));

const requestSchema = z.object({
  query: z.string().max(100_000),
  variables: z.record(z.string(), z.unknown()).nullish(),
});

export interface Reading {
  /** The request as it was understood, so that GitHub cannot read it another way. */
  request: { query: string; variables: Record<string, unknown> };
  /** What it reads, for the caller to check: repositories as "owner/name", and objects by id. */
  repositories: Set<string>;
  nodes: Set<string>;
}

/** Throws what `refusal` makes, unless the request only reads, and stays in the repositories that it names. */
export function readQuery(body: unknown, refusal: (what: string) => Error): Reading {
  const given = requestSchema.parse(body);
  const document = parse(given.query, { noLocation: true });
  const definitions: Definition[] = document.definitions;
  const [operation, ...others] = definitions.filter(({ kind }) => kind !== 'FragmentDefinition');
  if (operation?.kind !== 'OperationDefinition' || operation.operation !== 'query' || others.length > 0) {
    throw refusal('anything but one query');
  }
  const variables = { ...defaultsOf(operation), ...given.variables };
  const reading = { repositories: new Set<string>(), nodes: new Set<string>() };
  const walked = new Set<string>();

  function walk({ selections }: SelectionSet, level: Level): void {
    for (const selection of selections) {
      if (selection.kind === 'InlineFragment') walk(selection.selectionSet, level);
      else if (selection.kind === 'FragmentSpread') walkFragment(selection.name.value, level);
      else if (!/^__(?:type|schema|typename)$/.test(selection.name.value)) {
        if (level === 'beside' && selection.name.value === 'title') showAddress(selection);
        const next = level === 'root' ? enter(selection) : levelBelow(selection, level);
        if (!next) throw refusal(`the field "${selection.name.value}" here`);
        if (selection.selectionSet) walk(selection.selectionSet, next);
      }
    }
  }

  function walkFragment(name: string, level: Level): void {
    if (walked.has(`${level} ${name}`)) return;
    walked.add(`${level} ${name}`);
    for (const one of definitions) {
      if (one.kind === 'FragmentDefinition' && one.name.value === name) walk(one.selectionSet, level);
    }
  }

  function enter(field: Field): Level | undefined {
    const argument = (name: string): string =>
      (field.arguments ?? [])
        .filter((one) => one.name.value === name)
        .map(({ value }) => String(valueFromASTUntyped(value, variables)))
        .join('\n');
    switch (field.name.value) {
      case 'repository':
        reading.repositories.add(`${argument('owner')}/${argument('name')}`);
        return 'inside';
      case 'node':
        reading.nodes.add(argument('id'));
        return 'inside';
      case 'search':
        reading.repositories.add(repositoryInSearch(argument('query')) ?? `a search for ${argument('query')}`);
        return argument('type').startsWith('ISSUE') ? 'inside' : undefined;
      case 'viewer':
        return field.selectionSet?.selections.every(isOwnName) ? 'values' : undefined;
      default:
        return field.name.value === 'rateLimit' ? 'values' : undefined;
    }
  }

  walk(operation.selectionSet, 'root');
  return { request: { query: print(document), variables }, ...reading };
}

function levelBelow({ name: { value: name }, selectionSet, arguments: given }: Field, level: Level): Level | undefined {
  if (!selectionSet) return (level === 'beside' ? NAMES.has(name) : name !== 'tempCloneToken') ? level : undefined;
  if (level === 'values') return words(LISTS).includes(name) ? level : undefined;
  if (level === 'inside' && INSIDE.has(name)) return level;
  if (level === 'inside' && VALUES.has(name)) return 'values';
  // An owner's `repository(name:)` is any of theirs.
  return BESIDE.has(name) && !(name === 'repository' && given?.length) ? 'beside' : undefined;
}

/** gh asks for the titles of linked issues, which may lie in a private repository. It gets their addresses instead. */
function showAddress(field: Field): void {
  Object.assign(field, { alias: field.alias ?? field.name, name: { ...field.name, value: 'url' } });
}

function isOwnName(selection: SelectionSet['selections'][number]): boolean {
  return selection.kind === 'Field' && ['id', 'login', 'name'].includes(selection.name.value);
}

function defaultsOf({ variableDefinitions }: Operation): Record<string, unknown> {
  const defaults = (variableDefinitions ?? []).flatMap(({ variable, defaultValue }) =>
    defaultValue ? [[variable.name.value, valueFromASTUntyped(defaultValue)]] : [],
  );
  return Object.fromEntries(defaults);
}
