"""The `codelength` command."""


def main() -> None:
    from codelength.cli.app import run

    run()
