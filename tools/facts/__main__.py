import argparse
import sys

from sandbox.toolchain import MissingProgramError

from . import property_paths, replacement_tables

GENERATORS = {"paths": property_paths.generate, "replacements": replacement_tables.generate}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tools.facts", description="Regenerate policies/facts/tables.")
    parser.add_argument("--only", choices=GENERATORS)
    only = parser.parse_args().only
    try:
        for name in [only] if only else GENERATORS:
            GENERATORS[name]()
    except MissingProgramError as error:
        sys.exit(str(error))
