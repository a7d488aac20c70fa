// The composition root. It loads only the surface that is asked for, so that each starts fast.
import { fileURLToPath } from 'node:url';
import { deputyPaths } from './core/paths.ts';

const args = process.argv.slice(2);
const program = fileURLToPath(import.meta.url);
const paths = deputyPaths(process.env);

if (args[0] === 'runner' && args[1] === 'serve') {
  const { serve } = await import('./runner/serve.ts');
  await serve(paths, {
    stay: args.includes('--stay'),
    relaunch: async () => (await import('./client/launch.ts')).launchRunner(paths, program, process.env),
  });
} else {
  const [{ runCli }, { Client }] = await Promise.all([import('./cli/cli.ts'), import('./client/client.ts')]);
  const client = new Client(paths, program, process.env);
  await runCli(args, client, async (settings) => (await import('./mcp/server.ts')).serveMcp(client, settings));
}
