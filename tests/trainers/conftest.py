import importlib

import pytest


@pytest.fixture
def run(capsys):
    def call(name, *arguments, fails=False):
        command = importlib.import_module(f"trainers.{name}").COMMAND
        if not fails:
            command.main(list(map(str, arguments)))
            return capsys.readouterr()
        with pytest.raises(SystemExit, match="1"):
            command.main(list(map(str, arguments)))
        printed = capsys.readouterr()
        assert printed.out == ""
        return printed.err.splitlines()[-1]

    return call
