"""`python -m spamviz` is the `spamviz` command."""

from spamviz.cli import main

raise SystemExit(main())
