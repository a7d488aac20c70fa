import { ALWAYS, anyOf, DESTROYS, type Rule } from './rule.ts';

const MAIL = `postsuper postqueue postconf postfix doveadm exim exim4 zmprov himalaya gam resend mailgun postmark mailchimp
  slack slack-cli`;
const PAYMENT = 'braintree square paypal paddle chargebee recurly shopify sf sfdx hubspot bitcoin-cli lncli';
const DIRECTORY = `ldapadd ldapmodify ldapdelete ldappasswd ldapmodrdn slapadd kadmin kdb5_util kdestroy ipa samba-tool smbpasswd kcadm
  realm tsh tctl boundary cmctl`;
const NAMES = 'rndc pdnsutil pdns_control knotc nsd-control unbound-control octodns pihole acme.sh lego';
const MONITORING = `amtool dog dogshell datadog-agent zabbix-cli logcli mimirtool cortextool grr grizzly grafanactl opsgenie pagerduty
  honeycomb checkly`;
const DELIVERY = `gitlab-runner gitlab-ctl gitlab-rake gitlab-rails gitlab-backup gitea forgejo drone woodpecker-cli buildkite bk atlantis
  spacectl octo spin harness codefresh teamcity kargo`;
const BACKUP = `bconsole barman duplicacy duplicati-cli rustic bup rsnapshot rdiff-backup proxmox-backup-client litestream veeamconfig
  tarsnapper syncoid sanoid`;
const GATEWAYS = 'kong kongctl apigeecli apigee tyk traefik varnishadm ipvsadm flipt unleash flagsmith splitio';
const DATA = `hdfs hadoop hbase hive airflow prefect spark-submit flink sanity contentful datocms meilisearch-cli typesense opensearch-cli
  elasticdump escli solr mosquitto_pub mosquitto_ctrl activemq artemis kcat kafkacat beanstool`;

const SERVICES = `${MAIL} ${PAYMENT} ${DIRECTORY} ${NAMES} ${MONITORING} ${DELIVERY} ${BACKUP} ${GATEWAYS} ${DATA}`;
/** One of these among the first words says that it only looks, or only works on the project. */
const LOOKS =
  /^(?!(?:[\w-]+ ){0,2}-{0,2}(?:list[\w-]*|ls|status|show|info|version|help|completion|check[\w-]*|lint|validate|build|dev|typegen)(?: |$))./;

export const SERVICE_RULES = {
  'service.use': {
    tier: 'L3',
    reason: 'It acts on a service that others rely on',
    leavesSandbox: true,
    commands: {
      [SERVICES]: LOOKS,
      'bconsole kadmin kdestroy': ALWAYS,
      celery: anyOf('control multi amqp migrate'),
      dvc: anyOf('push'),
      yarn: /^(?:application|rmadmin) /,
    },
    match: ['amtool silence add severity=page', 'ldapmodify -f change.ldif', 'celery -A shop control shutdown'],
    noMatch: ['airflow dags list', 'celery -A shop worker'],
  },
  'service.delete': {
    tier: 'L4',
    reason: 'It deletes something in a service that others rely on',
    leavesSandbox: true,
    commands: {
      [SERVICES]: DESTROYS,
      'rndc hadoop hdfs gitlab-ctl postsuper exim exim4': anyOf('delzone -rmr? -expunge -format cleanse -d -Mrm'),
      'dvc mlflow': /^(?:gc|destroy)|(?:^| )delete/,
      promtool: /^tsdb (?:clean|delete)/,
      rq: /^empty/,
    },
    match: ['pdnsutil delete-zone example.com', 'hdfs dfs -rm -r /data', 'postsuper -d ALL'],
    noMatch: ['hdfs dfs -ls /data', 'dvc status'],
  },
  'network.attack': {
    tier: 'L4',
    reason: 'It runs a program for breaking in, listening in or mining',
    commands: {
      'hydra medusa sqlmap msfconsole msfvenom nikto hashcat john mimikatz responder ettercap bettercap arpspoof aircrack-ng hping3':
        ALWAYS,
      'xmrig minerd cpuminer ethminer lazagne linpeas': ALWAYS,
      'tcpdump tshark dumpcap': /^(?!(?:.* )?-\w*r )/,
    },
    match: ['hydra -l root ssh://example.com', 'tcpdump -i any'],
    noMatch: ['tcpdump -nr capture.pcap'],
  },
} satisfies Record<string, Rule>;
