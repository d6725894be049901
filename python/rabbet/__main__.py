"""`python -m rabbet`."""

from rabbet._cli import start

if __name__ == "__main__":
    raise SystemExit(start())
