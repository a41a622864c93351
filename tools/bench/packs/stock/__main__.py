"""The pack's rules in a stock PolicyPack."""

from pulumi_policy import PolicyPack

from policies import policies

PolicyPack("stock", policies())
