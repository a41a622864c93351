import argparse
import sys
from collections.abc import Callable

from sandbox.terraform.resources import RESOURCES
from sandbox.toolchain import MissingProgramError

from . import property_paths, replacement_tables

GENERATORS: dict[str, Callable[[], None]] = {
    "paths": property_paths.generate,
    "replacements": replacement_tables.generate,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tools.facts", description="Regenerate policies/facts/tables.")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--only", choices=GENERATORS)
    choice.add_argument("--tables", nargs="+", choices=RESOURCES, metavar="TABLE", help="only these, such as Disk")
    options = parser.parse_args()
    try:
        if options.tables:
            replacement_tables.generate(options.tables)
        else:
            for name in [options.only] if options.only else GENERATORS:
                GENERATORS[name]()
    except MissingProgramError as error:
        sys.exit(str(error))
