"""`-h` fits a screen, and `--help` lists everything under headings."""

import re
import shlex

import pytest

from treeviz.cli.commands import COMMANDS
from treeviz.cli.main import run


def printed(capsys, *arguments):
    assert run(list(arguments)) == 0
    return capsys.readouterr().out


@pytest.mark.parametrize("name", COMMANDS)
def test_the_short_help_fits_a_screen_and_has_two_examples_that_parse(name, capsys):
    lines = printed(capsys, name, "-h").splitlines()
    assert len(lines) <= 45
    assert max(map(len, lines)) <= 80
    examples = [shlex.split(line)[2:] for line in lines if line.startswith(f"  treeviz {name} ")]
    assert len(examples) == 2
    for example in examples:
        assert COMMANDS[name].make_context(name, example).args == []


@pytest.mark.parametrize("name", COMMANDS)
def test_the_long_help_lists_each_option_once(name, capsys):
    listed = re.findall(r"(?m)^  (?:-o, )?--([\w-]+)", printed(capsys, name, "--help"))
    assert sorted(listed) == sorted(one.opts[-1][2:] for one in COMMANDS[name].params if one.opts[-1].startswith("--"))


def test_options_stand_under_the_heading_of_their_topic(capsys):
    parts = re.split(r"(?m)^(\S.*):$", printed(capsys, "fit", "--help"))
    sections = dict(zip(parts[1::2], parts[2::2], strict=True))
    assert "--encoding" in sections["Reading a table"]
    assert "--alpha" in sections["Pruning and cross-validation"]
    assert "--max-depth" in sections["Growing the tree"]
    assert "--width" in sections["Layout and size"]
