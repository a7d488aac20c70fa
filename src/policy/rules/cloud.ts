import { ALWAYS, anyOf, DESTROYS, noneOf, type Rule } from './rule.ts';

const CLOUDS = `aws gcloud gsutil bq az azcopy azd doctl oci ibmcloud aliyun hcloud linode linode-cli vultr-cli scw civo exo openstack
  heroku fly flyctl render railway koyeb dokku kamal cf eb ecs-cli platform upsun modal databricks snow pscale neon neonctl turso atlas
  upstash aiven avn confluent rclone s3cmd s4cmd s5cmd mc b2 restic borg borgmatic kopia duplicity velero tarsnap pgbackrest wal-g
  stripe twilio sendgrid auth0 okta sentry-cli datadog-ci newrelic pd ldcli algolia fastly flarectl cli53 akamai certbot
  circleci travis buildkite-agent jenkins-cli jf jfrog skopeo crane oras regctl hf huggingface-cli wandb kaggle yc ovhai
  dnscontrol octodns-sync grafana-cli splunk deck tccli ossutil coscli obsutil ionosctl upctl nova cinder neutron glance
  caprover deployctl zappa chalice awslocal aws-nuke cloud-nuke ccloud astra xata tiger scalingo clever porter qovery northflank`;
/** These also run a project on this machine. */
const HOSTING = 'vercel vc netlify ntl wrangler supabase firebase amplify surge eas convex fastlane';
export const ACCOUNT_PROGRAMS = `${CLOUDS} ${HOSTING}`;
const INFRASTRUCTURE =
  'terraform tofu terragrunt terramate pulumi cdk cdktf sam serverless sls sst packer vagrant crossplane';
const CLUSTERS = `kubectl oc k helm helmfile kubeadm kops eksctl argocd argo flux istioctl linkerd skaffold tilt kapp kn tkn nomad consul
  etcdctl talosctl rancher minikube kind k3d k3s microk8s virsh vboxmanage lxc incus multipass qm pct govc ceph rbd rados
  k0s k0sctl rke rke2 clusterctl cilium calicoctl vcluster kubectx kubie ctr runc crun colima limactl xe xl esxcli vim-cmd pvesh pvesm gluster`;

/** Matches unless there is no subcommand, or the first is one of the words. */
function beyond(words: string): RegExp {
  return new RegExp(`^(?!(?:-\\S+ )*(?:${words.trim().split(/\s+/).join('|').replaceAll('_', ' ')})(?: |$)).`);
}

/** Leaves out a run against the tool's own emulator. */
function unlessLocal({ source }: RegExp): RegExp {
  return new RegExp(`^(?!(?!.*--(?:remote|linked))(?:d1|kv\\S*|r2|db|migration) .* --local(?: |$))${source}`);
}

export const CLOUD_RULES = {
  'cloud.use': {
    tier: 'L3',
    reason: 'It acts on a cloud or hosting account',
    leavesSandbox: true,
    commands: {
      [CLOUDS]: beyond('completion help'),
      [HOSTING]: unlessLocal(
        beyond(
          'dev build init gen types start status completion emulators:\\w+ pages_(?:dev|functions) migration_new functions_(?:new|serve)',
        ),
      ),
      'vercel vc surge': /^$/,
      // Amazon's, which shares its name with an agent.
      copilot: /^(?:app|env|svc|job|pipeline) /,
    },
    match: ['aws s3 cp site s3://shop --recursive', 'fly deploy', 'vercel'],
    noMatch: ['aws --version', 'wrangler dev', 'wrangler pages dev out', 'wrangler d1 migrations apply shop --local'],
  },
  'cloud.delete': {
    tier: 'L4',
    reason: 'It deletes something in a cloud or hosting account',
    leavesSandbox: true,
    commands: {
      [ACCOUNT_PROGRAMS]: DESTROYS,
      aws: /(?:^| )(?:schedule-key-deletion|close-account)/,
      rclone: anyOf('sync move cleanup rmdirs dedupe'),
      gsutil: /rsync (?:\S+ )*-\w*d/,
      heroku: /(?:pg|redis):reset/,
      supabase: /db reset .*--(?:linked|db-url)/,
    },
    match: [
      'aws ec2 terminate-instances --instance-ids i-1',
      'heroku apps:destroy shop',
      'restic forget --keep-last 1',
    ],
    noMatch: ['aws s3 ls s3://deleted-items'],
  },
  'infra.change': {
    tier: 'L3',
    reason: 'It works on real infrastructure',
    leavesSandbox: true,
    commands: {
      [INFRASTRUCTURE]: beyond(
        'fmt hclfmt validate version init get graph providers synth build package local ls list status',
      ),
      packer: /^build/,
      'terraform tofu terragrunt': anyOf('-migrate-state -force-copy'),
      'ansible ansible-playbook ansible-pull salt salt-call salt-ssh salt-key puppet chef-client knife fab cap pssh pdsh nixos-rebuild':
        noneOf('--syntax-check --list-\\w+ parser'),
    },
    match: ['terraform apply', 'ansible all -m ping', 'cdk deploy'],
    noMatch: ['terraform validate', 'ansible-playbook --syntax-check site.yml'],
  },
  'infra.destroy': {
    tier: 'L4',
    reason: 'It destroys infrastructure or its state',
    leavesSandbox: true,
    commands: {
      [INFRASTRUCTURE]:
        /^(?!(?:\S+ )?plan )(?:.* )?(?:-{0,2}destroy(?:-all)?|down|delete|remove|rm|force-unlock|state push)(?: |$)/,
    },
    match: ['terraform -chdir=live apply -destroy', 'pulumi stack rm live', 'serverless remove'],
    noMatch: ['terraform plan -destroy'],
  },
  'cluster.use': {
    tier: 'L3',
    reason: 'It acts on a cluster or a virtual machine',
    leavesSandbox: true,
    commands: {
      [CLUSTERS]: beyond(
        'version completion help kustomize template lint package dependency dep config_(?:current-context|get-contexts|view)',
      ),
      'k3s-uninstall k3s-killall': ALWAYS,
    },
    match: ['kubectl apply -f live.yaml', 'helm upgrade api ./chart'],
    noMatch: ['helm lint ./chart', 'kubectl version --client'],
  },
  'cluster.delete': {
    tier: 'L4',
    reason: 'It deletes something in a cluster',
    leavesSandbox: true,
    commands: {
      [CLUSTERS]: new RegExp(
        `${DESTROYS.source}|${anyOf('uninstall drain reset undefine unregistervm --prune').source}`,
        'i',
      ),
    },
    match: ['kubectl delete namespace shop', 'helm uninstall api', 'kubeadm reset'],
    noMatch: ['kubectl get pods'],
  },
  'container.use': {
    tier: 'L3',
    reason: 'It starts, stops or changes containers, which run outside the sandbox',
    leavesSandbox: true,
    match: ['docker compose up -d', 'docker rm -f api', 'podman build .'],
    noMatch: ['docker ps -a', 'docker compose -f dev.yml logs'],
  },
  'container.delete': {
    tier: 'L4',
    reason: 'It deletes containers’ data',
    leavesSandbox: true,
    match: ['docker compose down -v', 'docker system prune -af'],
    noMatch: ['docker compose down'],
  },
  'container.escape': {
    tier: 'L4',
    reason: 'It gives a container the run of this machine',
    leavesSandbox: true,
    match: ['docker run --privileged alpine', 'docker run -v /var/run/docker.sock:/s alpine'],
    noMatch: ['docker run -v "$PWD":/app node'],
  },
} satisfies Record<string, Rule>;
