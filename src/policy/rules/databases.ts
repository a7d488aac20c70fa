import { ALWAYS, anyOf, DESTROYS, noneOf, type Rule } from './rule.ts';

const QUEUES = `kafka-topics kafka-consumer-groups kafka-configs kafka-acls kafka-storage kafka-reassign-partitions kafkactl kaf rpk
  rabbitmqctl rabbitmqadmin nats pulsar-admin zkcli temporal tctl`;
const SERVERS =
  'mysqladmin mariadb-admin nodetool influx cockroach clickhouse neo4j-admin couchbase-cli curator curator_cli patronictl repmgr pt-kill pt-archiver pt-table-sync gh-ost arangosh cbq fdbcli asadm tiup vtctldclient';
const MIGRATORS = `prisma drizzle-kit knex sequelize sequelize-cli typeorm mikro-orm alembic flyway liquibase dbmate goose migrate sqlx diesel
  sqitch db-migrate node-pg-migrate hasura dbt flask`;
const FRAMEWORKS = 'rails rake manage.py django-admin artisan console mix dotnet wp drush';

export const DATABASE_RULES = {
  'database.change': {
    tier: 'L3',
    reason: 'It changes a database or a queue',
    leavesSandbox: true,
    service: true,
    commands: {
      [`${QUEUES} ${SERVERS}`]: noneOf('(?:--)?(?:list\\w*|ls|describe|status|info|ping|version)'),
      'pg_restore mongorestore mongoimport mysqlimport createuser pg_resetwal pg_upgrade pg_dumpall pg_rewind mysqlcheck myisamchk mysql_upgrade':
        ALWAYS,
      [MIGRATORS]: anyOf(
        'deploy push execute down(?:grade|-to)? undo redo revert rollback\\S* repair force \\S+:(?:rollback|undo|revert|down|sync)\\S* --full-refresh',
      ),
      dbt: /^run-operation|^(?:run|build|seed|snapshot) .*(?:-t|--target)[ =](?:prod|live)/,
      [FRAMEWORKS]: anyOf(
        'db:(?:rollback|migrate:(?:down|redo)|schema:load|structure:load) migrate:rollback dbshell ecto\\.rollback zero VERSION=0 RAILS_ENV=production',
      ),
    },
    match: [
      'psql shop -c "update users set admin = true"',
      'mysql shop < dump.sql',
      'alembic downgrade -1',
      'redis-cli config set dir /tmp',
    ],
    noMatch: ['psql shop -c "select count(*) from users"', 'prisma generate', 'redis-cli ping'],
  },
  'database.destroy': {
    tier: 'L4',
    reason: 'It destroys data in a database or a queue',
    leavesSandbox: true,
    service: true,
    commands: {
      'dropdb dropuser pg_dropcluster kafka-delete-records': ALWAYS,
      [`${QUEUES} ${SERVERS}`]: new RegExp(
        `${DESTROYS.source}|${anyOf('(?:delete|purge|forget)_\\w+ (?:force_)?reset --reset-offsets').source}`,
        'i',
      ),
      'pg_restore mongorestore': anyOf('--clean -c --drop'),
      [MIGRATORS]: anyOf('reset drop(?:-?[aA]ll)? clean --force-reset --accept-data-loss \\S+:(?:drop|fresh)'),
      [FRAMEWORKS]:
        anyOf(`db:(?:drop|reset|purge|wipe|truncate_all|seed:replant|migrate:reset)\\S* migrate:(?:fresh|reset|refresh)
        flush reset_db doctrine:\\w+:drop ecto\\.(?:drop|reset) (?:database|db)\\x20(?:drop|reset|clean) sql-drop`),
      'rails manage.py django-admin artisan flask':
        /^(?:runner|r|shell\w*|tinker|dbshell) .*(?:(?:delete|destroy)_all|(?:delete|truncate)\(|drop_|DROP_|TRUNCATE)/,
      celery: anyOf('purge'),
    },
    match: [
      'psql -c "DROP TABLE users"',
      'mongosh shop --eval "db.dropDatabase()"',
      'python manage.py flush',
      'kafka-topics.sh --delete --topic orders',
    ],
    noMatch: [`psql -c "select 'drop table users'"`, 'python manage.py migrate', 'sqlite3 test.db "drop table t"'],
  },
} satisfies Record<string, Rule>;
