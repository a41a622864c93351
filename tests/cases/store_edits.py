"""Edits in place to a data store: what is deployed, what the program says, and what the finding has to say."""

from sandbox.wire import UNKNOWN

from ..builders import ENCRYPTED, declare, secret

SAFE, DOUBT = None, "doubt"


def store(token, defaults):
    return lambda **fields: declare(f"gcp:{token}", "main", defaults, **{"live": {}} | fields)


sql = store("sql/databaseInstance:DatabaseInstance", {"name": "orders", "settings": {"tier": "db-f1-micro"}})
table = store("bigquery/table:Table", {"datasetId": "shop", "tableId": "sales"})
dataset = store("bigquery/dataset:Dataset", {"datasetId": "shop", "location": "US"})
password = store("secretmanager/secret:Secret", {"secretId": "password"})
regional = store("secretmanager/regionalSecret:RegionalSecret", {"secretId": "password", "location": "us-east1"})
repository = store("artifactregistry/repository:Repository", {"repositoryId": "images", "location": "us-east1"})
backup_plan = store("gkebackup/backupPlan:BackupPlan", {"name": "daily"})
TABLE = "CREATE TABLE Orders (Id INT64, At TIMESTAMP) PRIMARY KEY (Id)"


def restored(run, **fields):
    return sql(restoreBackupContext={"backupRunId": run}, **fields)


def backups(count):
    kept = {"enabled": True, "backupRetentionSettings": {"retainedBackups": count}}
    return sql(settings={"tier": "db-f1-micro", "backupConfiguration": kept})


def spanner(*ddls, **fields):
    return store("spanner/database:Database", {"instance": "orders"})(ddls=list(ddls), **fields)


def appended(*ddls, to=(TABLE,)):
    return spanner(*to), spanner(*to, *ddls)


def rows_expire(verb, days, column="At"):
    return f"ALTER TABLE Orders {verb} ROW DELETION POLICY (OLDER_THAN({column}, INTERVAL {days} DAY))"


def partitions(milliseconds, **fields):
    return table(timePartitioning={"type": "DAY", "expirationMs": milliseconds}, **fields)


def redis(mode):
    return store("redis/instance:Instance", {"memorySizeGb": 1})(persistenceConfig=mode and {"persistenceMode": mode})


def bucket(*rules, **fields):
    return store("storage/bucket:Bucket", {"location": "US"})(**{"lifecycleRules": list(rules) or None} | fields)


def rule(action="Delete", **condition):
    return {"action": {"type": action}, "condition": condition}


def registry(*policies, dry=None, **fields):
    return repository(**{"cleanupPolicies": list(policies) or None, "cleanupPolicyDryRun": dry} | fields)


def policy(action="DELETE", **condition):
    return {"id": action.lower(), "action": action, "condition": condition}


def latest(count):
    return {"id": "latest", "action": "KEEP", "mostRecentVersions": {"keepCount": count}}


RESTORES, OBJECTS, VERSIONS = "restoring a backup over it", "every object that", "every version that the policy"
ROWS, UNKEPT, STARTS = "every row that is older", "only this policy kept", "cleanupPolicyDryRun goes from true"
EXPIRES = "the secret and all its versions"
MONTH, WEEK, EXPIRING = policy(olderThan="30d"), policy(olderThan="604800s"), (TABLE, rows_expire("ADD", 30))
PADDED = rule(age=30, createdBefore="", numNewerVersions=0, matchesPrefixes=[], withState="ANY", sendAgeIfZero=False)
POSTGRES = ("CREATE TABLE orders (id bigint PRIMARY KEY, at timestamptz) TTL INTERVAL '30 days' ON at",)

EDITS = {
    "a restore is added": (sql(), restored(1), RESTORES),
    "another backup is restored": (restored(1), restored(2), RESTORES),
    "the restore stays": (restored(1, live={"restoreBackupContext": {"project": ""}}), restored(1), SAFE),
    "the restore is taken out": (restored(1), sql(), SAFE),
    "a backup that is not known yet is restored": (sql(), restored(UNKNOWN), RESTORES),
    "the backup may be another": (restored(1), restored(UNKNOWN), DOUBT),
    "a secret backup is restored": (sql(), sql(backupdrBackup=secret("hush")), RESTORES),
    "a vault's backup is restored": (sql(backupdrBackup="a"), sql(backupdrBackup="b"), RESTORES),
    "a vault's backup is overruled": (restored(1), restored(1, backupdrBackup="b"), SAFE),
    "a clone's source changes": (sql(), sql(clone={"sourceInstanceName": "a"}), SAFE),
    "fewer backups are kept": (backups(30), backups(7), "the oldest automated backups"),
    "more backups are kept": (backups(7), backups(30), SAFE),
    "a table is dropped": (*appended("DROP TABLE Orders"), "the table and all its rows"),
    "in lower case, after a comment": (*appended("-- it's old\n drop\ttable if exists `Orders`;"), "ddls[1]"),
    "a table is dropped and made again": (*appended("DROP TABLE Orders", TABLE), "ddls[1]"),
    "a table that the same update creates": (*appended(TABLE, "DROP TABLE Orders", to=()), SAFE),
    "an old drop stays": (*appended("CREATE INDEX a ON b (c)", to=(TABLE, "DROP TABLE Orders")), SAFE),
    "a column is dropped": (*appended("ALTER TABLE Orders DROP COLUMN At"), "the column's value"),
    "a column is dropped with no keyword": (*appended('alter table "orders" drop "at"'), "the column's value"),
    "a column that the same update adds": (
        *appended("ALTER TABLE Orders ADD COLUMN B BOOL", "ALTER TABLE Orders DROP COLUMN B"),
        SAFE,
    ),
    "drops that hold no data": (
        *appended(
            "DROP INDEX ByDate",
            "DROP VIEW Recent",
            "ALTER TABLE Orders DROP CONSTRAINT Positive",
            "ALTER TABLE Orders DROP ROW DELETION POLICY",
            "ALTER TABLE Orders DROP TTL",
            "ALTER TABLE Orders ALTER COLUMN At DROP DEFAULT",
            "ALTER INDEX ByDate DROP STORED COLUMN At",
            "/* DROP TABLE Orders */ ALTER TABLE Orders ADD COLUMN Note STRING(MAX) DEFAULT ('DROP TABLE Orders')",
        ),
        SAFE,
    ),
    "rows start to expire": (*appended(rows_expire("ADD", 30)), ROWS),
    "rows expire sooner": (*appended(rows_expire("REPLACE", 7), to=EXPIRING), ROWS),
    "rows expire by another column": (*appended(rows_expire("REPLACE", 30, "Made"), to=EXPIRING), ROWS),
    "rows expire later": (*appended(rows_expire("REPLACE", 90), to=EXPIRING), SAFE),
    "the old policy is not in ddls": (*appended(rows_expire("REPLACE", 90)), DOUBT),
    "a new table has a policy": (*appended(*EXPIRING, to=()), SAFE),
    "a shorter TTL": (*appended("ALTER TABLE orders ALTER TTL INTERVAL '7 days' ON at", to=POSTGRES), ROWS),
    "a longer TTL": (*appended("ALTER TABLE orders ALTER TTL INTERVAL '90 days' ON at", to=POSTGRES), SAFE),
    "a queue is dropped": (*appended("DROP QUEUE Jobs"), "every message in it"),
    "a change stream is dropped": (*appended("DROP CHANGE STREAM Feed"), "all its records"),
    "a change stream keeps less": (
        *appended(
            "ALTER CHANGE STREAM Feed SET OPTIONS (retention_period = '2d')",
            to=("CREATE CHANGE STREAM Feed FOR ALL OPTIONS (retention_period = '7d')",),
        ),
        "older than the new retention period",
    ),
    "the database's dialect decides what is a comment": (
        spanner(*POSTGRES, databaseDialect="POSTGRESQL"),
        spanner(*POSTGRES, "/* a /* b */ c */ DROP TABLE orders", databaseDialect="POSTGRESQL"),
        "the table and all its rows",
    ),
    "partitions start to expire": (partitions(None), partitions(1000), "every partition"),
    "partitions expire sooner": (partitions(2000), partitions(1000), "every partition"),
    "partitions expire later": (partitions(1000), partitions(2000), SAFE),
    "partitions never expire": (partitions(1000), partitions(0), SAFE),
    "an inherited expiry is written down": (
        partitions(None, live={"timePartitioning": {"expirationMs": 1000}}),
        partitions(1000),
        SAFE,
    ),
    "a table gets an end": (table(live={"expirationTime": 0}), table(expirationTime=1900000000000), "the whole table"),
    "a view gets an end": (table(view={"query": "a"}), table(view={"query": "a"}, expirationTime=1), SAFE),
    "a dataset's default is for new tables": (dataset(), dataset(defaultTableExpirationMs=3600000), SAFE),
    "a plan's retention is for new backups": (
        backup_plan(),
        backup_plan(retentionPolicy={"backupRetainDays": 1}),
        SAFE,
    ),
    "a secret gets a ttl": (password(), password(ttl="3600s"), EXPIRES),
    "a regional secret's ttl shrinks": (regional(ttl="86400s"), regional(ttl="3600.5s"), EXPIRES),
    "a ttl grows": (password(ttl="900s"), password(ttl="86400s"), SAFE),
    "a ttl is respelt": (password(ttl="3600s"), password(ttl="3600.0s"), SAFE),
    "a ttl goes": (password(ttl="3600s", live={"expireTime": "2030-01-01T00:00:00Z"}), password(), SAFE),
    "a ttl is not known": (password(ttl="3600s"), password(ttl=UNKNOWN), DOUBT),
    "a secret ttl may have changed": (password(ttl=ENCRYPTED), password(ttl=secret("3600s")), DOUBT),
    "a secret ttl turns plain": (password(ttl=ENCRYPTED), password(ttl="3600s"), DOUBT),
    "a deadline turns into a ttl": (password(expireTime="2030-01-01T00:00:00Z"), password(ttl="3600s"), DOUBT),
    "a deadline comes sooner": (
        password(expireTime="2030-01-01T00:00:00Z"),
        password(expireTime="2030-01-01T00:30:00+01:00"),
        EXPIRES,
    ),
    "a deadline is respelt": (
        password(expireTime="2030-01-01T00:00:00.000000000Z"),
        password(expireTime="2029-12-31T23:00:00-01:00"),
        SAFE,
    ),
    "snapshots are turned off": (redis("RDB"), redis("DISABLED"), "the instance's snapshots"),
    "snapshots were never on": (redis(None), redis("DISABLED"), SAFE),
    "a bucket gets a Delete rule": (bucket(), bucket(rule(age=30)), OBJECTS),
    "a rule gets a lower age": (bucket(rule(age=30)), bucket(rule(age=7)), OBJECTS),
    "a rule gets a higher age": (bucket(rule(age=30)), bucket(rule(age=90)), SAFE),
    "a rule gets a prefix": (bucket(rule(age=30)), bucket(rule(age=30, matchesPrefixes=["tmp/"])), SAFE),
    "a rule loses its prefix": (bucket(rule(age=30, matchesPrefixes=["tmp/"])), bucket(rule(age=30)), OBJECTS),
    "a rule gets a second prefix": (
        bucket(rule(matchesPrefixes=["a"])),
        bucket(rule(matchesPrefixes=["a", "b"])),
        OBJECTS,
    ),
    "two rules are merged": (
        bucket(rule(matchesPrefixes=["a"]), rule(matchesPrefixes=["b"])),
        bucket(rule(matchesPrefixes=["b/", "a"])),
        SAFE,
    ),
    "rules change places": (
        bucket(rule(age=30), rule(numNewerVersions=3)),
        bucket(rule(numNewerVersions=3), rule(age=30)),
        SAFE,
    ),
    "a rule reaches live objects": (bucket(rule(age=9, withState="ARCHIVED")), bucket(rule(age=9)), OBJECTS),
    "a state that is implied goes": (
        bucket(rule(numNewerVersions=3, withState="ARCHIVED")),
        bucket(rule(numNewerVersions=3)),
        SAFE,
    ),
    "a later date": (bucket(rule(createdBefore="2020-01-01")), bucket(rule(createdBefore="2021-01-01")), OBJECTS),
    "a rule goes": (bucket(rule(age=30)), bucket(), SAFE),
    "a rule only moves objects": (bucket(), bucket(rule("SetStorageClass", age=UNKNOWN)), SAFE),
    "a rule that moved objects deletes them": (bucket(rule("SetStorageClass", age=9)), bucket(rule(age=9)), OBJECTS),
    "the state pads a rule": (bucket(rule(age=30), live={"lifecycleRules": [PADDED]}), bucket(rule(age=30)), SAFE),
    "a rule was relaxed by hand": (
        bucket(rule(age=7), live={"lifecycleRules": [PADDED]}),
        bucket(rule(age=7)),
        "write the deployed value",
    ),
    "a first rule's age is not known": (bucket(), bucket(rule(age=UNKNOWN)), OBJECTS),
    "a rule's age is not known": (bucket(rule(age=30)), bucket(rule(age=UNKNOWN)), DOUBT),
    "only a narrowing is not known": (bucket(rule(age=30)), bucket(rule(age=30, matchesPrefixes=[UNKNOWN])), SAFE),
    "the rules are not known": (bucket(), bucket(lifecycleRules=UNKNOWN), DOUBT),
    "secret rules may have changed": (
        bucket(lifecycleRules=ENCRYPTED),
        bucket(lifecycleRules=secret([rule(age=1)])),
        DOUBT,
    ),
    "a rule is added beside a secret one": (
        bucket(rule(age=9, matchesPrefixes=[ENCRYPTED])),
        bucket(rule(age=9, matchesPrefixes=[secret("hush")]), rule(age=1)),
        "lifecycleRules[1]",
    ),
    "a secret rule is added": (bucket(), bucket(lifecycleRules=secret([rule(matchesPrefixes=["hush"])])), OBJECTS),
    "ignored rules": (bucket(), bucket(rule(age=1), ignore=["lifecycleRules"]), SAFE),
    "a registry gets a policy": (registry(), registry(WEEK), VERSIONS),
    "a policy under a dry run": (registry(), registry(WEEK, dry=True), SAFE),
    "a policy is tightened": (registry(MONTH), registry(WEEK, dry=False), VERSIONS),
    "a policy is relaxed": (registry(WEEK), registry(MONTH), SAFE),
    "a policy is respelt": (
        registry(MONTH),
        registry(policy(olderThan="2592000s", tagState="ANY") | {"id": "b"}),
        SAFE,
    ),
    "a policy reaches tagged versions": (registry(policy(tagState="UNTAGGED")), registry(policy()), VERSIONS),
    "the dry run is turned off": (registry(WEEK, dry=True), registry(WEEK, dry=False), STARTS),
    "the dry run is left out": (registry(MONTH, dry=True), registry(WEEK), STARTS),
    "a dry run of nothing ends": (registry(latest(5), dry=True), registry(latest(5)), SAFE),
    "the dry run is not known": (registry(WEEK, dry=True), registry(WEEK, dry=UNKNOWN), DOUBT),
    "a dry run may start": (registry(WEEK), registry(WEEK, dry=UNKNOWN), SAFE),
    "fewer versions are kept": (registry(WEEK, latest(10)), registry(WEEK, latest(3)), UNKEPT),
    "more versions are kept": (registry(WEEK, latest(3)), registry(latest(10), WEEK), SAFE),
    "a KEEP policy goes": (registry(WEEK, policy("KEEP", tagPrefixes=["v"])), registry(WEEK), UNKEPT),
    "a KEEP policy that was out of reach goes": (
        registry(policy(tagState="UNTAGGED"), policy("KEEP", tagPrefixes=["v"])),
        registry(policy(tagState="UNTAGGED")),
        SAFE,
    ),
    "every policy goes": (registry(WEEK, latest(3)), registry(), SAFE),
    "the policies are not known": (registry(WEEK, latest(3)), registry(cleanupPolicies=UNKNOWN), DOUBT),
}
