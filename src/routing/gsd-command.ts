/** Telegram's menus allow only "_" in a command, and add "@bot" to it in a group. Chinese keyboards give "：". */
const GSD = /^\s*\/gsd(?:[:：_-]([^\s@]*))?(?:@\w+)?(?:\s+|$)/i;

/** Reads `/gsd:plan-phase 2`, `/gsd-plan-phase 2` or `/gsd plan-phase 2`. A bare `/gsd` asks for help. */
export function gsdCommandIn(text: string): { name: string; args: string } | undefined {
  const match = GSD.exec(text);
  if (!match) return undefined;
  const rest = text.slice(match[0].length).trim();
  const name = match[1] || rest.split(/\s/, 1)[0] || 'help';
  const args = match[1] ? rest : rest.slice(name.length).trim();
  // Phones turn two hyphens into a dash.
  return {
    name: name.toLowerCase().replaceAll('_', '-'),
    args: args.replace(/(?<=^|\s)[—–](?=[a-z][\w-]*(?:\s|$))/g, '--'),
  };
}
