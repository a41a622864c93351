"""The first release of the Pulumi CLI with each behaviour that the plan depends on. Read in its source."""

ASKS_BEFORE_MOVING_PROVIDER = (3, 151, 0)
"""Before this, any change of an explicit provider replaces what is on it."""
CASCADE_READS_OPTIONS = (3, 163, 0)
"""replaceOnChanges is in the state, and a delete-first chain respects it and ignoreChanges."""
CONFIGURES_STACK = (3, 170, 0)
FLAGS_FROM_ENVIRONMENT = (3, 208, 0)
ALIASES_REACH_BUILT_CHILDREN = (3, 217, 0)
"""A component that its provider builds passes its alias on to its children. The provider has to be as recent."""
DELETED_WITH_REPLACES = (3, 260, 0)
STATE_MIGRATIONS = (3, 261, 0)
"""The earliest that is possible: they were merged after 3.260."""
TAGS_REACH_POLICIES = (3, 186, 0)
SELF_MANAGED_TAGS = (3, 211, 0)

RUN_INLINE_PROGRAMS_AT_ONCE = ("python", "nodejs", "go", "dotnet")
"""These SDKs keep each run's state apart, so a preview can run beside an update. Java's would wait for the update."""
