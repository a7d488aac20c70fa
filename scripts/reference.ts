// `npm run reference` rewrites what is generated from the code: the JSON Schemas, and the marked tables in docs/.
import { readFileSync, writeFileSync } from 'node:fs';
import type { Command } from 'commander';
import { z } from 'zod';
import { buildProgram } from '../src/cli/cli.ts';
import { pathOf } from '../src/cli/help.ts';
import { Terminal } from '../src/cli/terminal.ts';
import { Client } from '../src/client/client.ts';
import { configSchema } from '../src/core/config.ts';
import { LOCAL } from '../src/core/job.ts';
import { deputyPaths } from '../src/core/paths.ts';
import { frontMatterSchema } from '../src/methods/method-file.ts';
import type { Operation } from '../src/runner/operations/operation.ts';
import { OPERATIONS } from '../src/runner/operations/table.ts';

type Node = z.core.JSONSchema.JSONSchema;

const fileAt = (path: string): URL => new URL(`../${path}`, import.meta.url);
const jsonSchema = (schema: z.ZodType): Node => z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;
const code = (text: string): string => `\`${text}\``;

/** The program, for reading: it is never run. */
export function describedProgram(): Command {
  return buildProgram(new Terminal(new Client(deputyPaths({}), '', {}), { ...LOCAL, via: 'person' }), async () => {});
}

export function commandsIn(command: Command): Command[] {
  const below = command.commands.filter((one) => !one.name().startsWith('_'));
  return below.length === 0 ? [command] : below.flatMap(commandsIn);
}

/** Each generated file, as it should be. */
export function reference(): Record<string, string> {
  // The last two tell VS Code and its kin that comments and trailing commas are no mistake.
  const config = { ...jsonSchema(configSchema), title: 'Deputy', allowComments: true, allowTrailingCommas: true };
  const settings = table(['Key', 'Type', 'Default', 'Meaning'], settingRows(config, ''));
  return {
    'schemas/config.schema.json': json(config),
    'schemas/method.schema.json': json(jsonSchema(frontMatterSchema)),
    'docs/configuration.md': fill('docs/configuration.md', { settings }),
    'docs/cli.md': fill('docs/cli.md', { commands: commandTables(), operations: operationTable() }),
  };
}

function fill(path: string, parts: Record<string, string>): string {
  return readFileSync(fileAt(path), 'utf8').replace(
    /(<!-- npm run reference: (\w+) -->\n).*?(<!-- end -->)/gs,
    (_, begin, name, end) => `${begin}\n${parts[name]}\n\n${end}`,
  );
}

function table(header: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [line(header), `${'|---'.repeat(header.length)}|`, ...rows.map(line)].join('\n');
}

function commandTables(): string {
  const program = describedProgram();
  const help = program.createHelp();
  const rows = (command: Command): string[][] => {
    const usage = `${pathOf(command)} ${command.usage().replace('[options]', '').trim()}`.trim();
    const described = command.registeredArguments.filter(({ description }) => description);
    const options = command.options.filter(({ long }) => long !== '--json');
    return [
      [code(usage), '', command.description()],
      ...described.map((argument) => ['', code(argument.name()), help.argumentDescription(argument)]),
      ...options.map((option) => ['', code(option.flags), help.optionDescription(option)]),
    ];
  };
  const groups = Map.groupBy(help.visibleCommands(program), (command) => command.helpGroup().replace(/:$/, ''));
  const sections = [...groups].map(([heading, commands]) => {
    const listed = commands.filter((command) => command.name() !== 'help').flatMap(commandsIn);
    return listed.length > 0 && `### ${heading}\n\n${table(['Command', 'Option', 'Meaning'], listed.flatMap(rows))}`;
  });
  return sections.filter(Boolean).join('\n\n');
}

function operationTable(): string {
  const rows = Object.entries(OPERATIONS as Record<string, Operation>).map(([name, operation]) => {
    const { properties = {}, required = [] } = jsonSchema(operation.input);
    const parameters = Object.keys(properties).map((key) => code(required.includes(key) ? key : `${key}?`));
    const [summary = ''] = operation.description.split(/(?<=\.)\s/);
    return [code(name), operation.tool ? code(operation.tool) : '', operation.access, parameters.join(', '), summary];
  });
  return table(['Operation', 'Tool', 'Access', 'Parameters', 'Meaning'], rows);
}

function settingRows(parent: Node, prefix: string): string[][] {
  const forms = parent.anyOf ?? [parent];
  const settings = new Map(forms.flatMap((form) => Object.entries(form.properties ?? {}) as [string, Node][]));
  return [...settings].flatMap(([name, node]) => {
    const key = prefix + name;
    const below = [
      ...settingRows(node, `${key}.`),
      ...(node.items ? settingRows(node.items as Node, `${key}[].`) : []),
      ...(node.additionalProperties ? settingRows(node.additionalProperties as Node, `${key}.NAME.`) : []),
    ];
    if (node.properties && !node.description) return below;
    const unset = parent.required?.includes(name) ? 'required' : '';
    const fallback = node.default === undefined ? unset : code(JSON.stringify(node.default).replaceAll(',', ', '));
    return [[code(key), typeOf(node), fallback, node.description ?? ''], ...below];
  });
}

function typeOf(node: Node): string {
  if (node.enum) return node.enum.map((value) => code(String(value))).join(', ');
  if (node.anyOf) return [...new Set(node.anyOf.map(typeOf))].join(' or ');
  return node.type === 'array' ? `list of ${typeOf(node.items as Node)}` : String(node.type);
}

if (import.meta.main) {
  for (const [path, text] of Object.entries(reference())) writeFileSync(fileAt(path), text);
}
