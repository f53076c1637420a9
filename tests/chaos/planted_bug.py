"""The operator, but each try at a file's run gives it a new name, so the name is no lock."""

import secrets

from headrace.core import names
from headrace.operator.__main__ import main

if __name__ == "__main__":
    names.file_run_name = lambda *_: f"run-{secrets.token_hex(8)}"
    main()
