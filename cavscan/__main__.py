from cavscan.cli import main

raise SystemExit(main())
