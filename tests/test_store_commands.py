"""A finding's `gcloud` commands have the arguments that gcloud's manual requires, and show no secret."""

import pytest

from .builders import secret
from .cases.store_edits import TABLE, bucket, restored, rule, spanner, sql, store
from .replay import BLIND_UPDATE, replay

SHOP = {"project": "shop"}
key = store("kms/cryptoKey:CryptoKey", {"name": "seal"})
cache = store("redis/instance:Instance", {"name": "carts", "region": "us-east1", **SHOP})


def commands(before, *after):
    text = replay(*after, before=[before], **BLIND_UPDATE).text("unapproved-data-loss")
    return [line.strip() for line in text.splitlines() if "gcloud" in line]


def test_a_cloud_sql_backup():
    assert commands(sql(**SHOP), restored(1, **SHOP)) == ["gcloud sql backups create --instance=orders --project=shop"]


@pytest.mark.parametrize("instance", ["east", "projects/shop/instances/east"])
def test_a_spanner_backup(instance):
    names = {"name": "books", "instance": instance, **SHOP}
    assert commands(spanner(TABLE, **names), spanner(TABLE, "DROP TABLE Orders", **names)) == [
        "gcloud spanner backups create BACKUP --database=books --instance=east --retention-period=7d --project=shop"
    ]


def test_a_redis_export():
    before, after = (cache(persistenceConfig={"persistenceMode": mode}) for mode in ("RDB", "DISABLED"))
    assert commands(before, after) == [
        "gcloud redis instances export gs://BUCKET/FILE.rdb carts --region=us-east1 --project=shop"
    ]


@pytest.mark.parametrize(
    ("name", "shown"),
    [("logs.example.com", "logs.example.com")]
    + [(name, "BUCKET") for name in (secret("hush"), "a; rm b", "$(id)", "a*", "--quiet", "a\nb", "{undo}")],
)
def test_a_bucket_is_named_only_if_its_name_is_plain_and_public(name, shown):
    assert commands(bucket(name=name), bucket(rule(age=1), name=name)) == [
        f"gcloud storage ls --long --all-versions --recursive gs://{shown}"
    ]


@pytest.mark.parametrize(
    ("ring", "flags"),
    [
        ("projects/shop/locations/us/keyRings/main", "--keyring=main --location=us --project=shop"),
        ("shop/us/main", "--keyring=main --location=us --project=shop"),
        (secret("shop/us/main"), "--keyring=KEY_RING --location=LOCATION --project=PROJECT"),
    ],
)
def test_the_way_back_of_a_key(ring, flags):
    verbs = ("list", "restore VERSION", "enable VERSION")
    assert commands(key(keyRing=ring)) == [f"gcloud kms keys versions {verb} --key=seal {flags}" for verb in verbs]
