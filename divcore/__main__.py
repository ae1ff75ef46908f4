"""``python -m divcore`` is ``divcore``."""

from divcore.cli.main import main

if __name__ == "__main__":
    main()
