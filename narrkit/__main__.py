import sys

from narrkit.cli import main

sys.exit(main())
