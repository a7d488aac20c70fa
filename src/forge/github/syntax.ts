// The parts of a GraphQL document that we read. The parser's own types need the much larger `graphql` package.
import type { ValueNode } from '@0no-co/graphql.web';

interface Named {
  name: { value: string };
}

export interface Field extends Named {
  kind: 'Field';
  alias?: Named['name'];
  arguments?: (Named & { value: ValueNode })[];
  selectionSet?: SelectionSet;
}

export interface SelectionSet {
  selections: (Field | { kind: 'InlineFragment'; selectionSet: SelectionSet } | ({ kind: 'FragmentSpread' } & Named))[];
}

export interface Operation {
  kind: 'OperationDefinition';
  operation: string;
  variableDefinitions?: { variable: Named; defaultValue?: ValueNode }[];
  selectionSet: SelectionSet;
}

export type Definition = Operation | ({ kind: 'FragmentDefinition'; selectionSet: SelectionSet } & Named);
