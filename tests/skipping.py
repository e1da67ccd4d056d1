"""A pytest plugin that skips each test that needs a missing program, and lists all that was skipped.

`tests/run` puts a stand-in on PATH for each program that it could not install. A stand-in adds its name to the file
$MISSING_PROGRAMS_LOG and fails. So a test need not declare its programs, and may start them through other processes.
"""

import os
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import pytest


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Fail the run if any test is skipped.")


def pytest_configure(config):
    folder = tempfile.TemporaryDirectory()
    config.add_cleanup(folder.cleanup)
    config.pluginmanager.register(MissingPrograms(Path(folder.name, "log")))


class MissingPrograms:
    def __init__(self, log):
        self._log = log
        self._log.touch()
        os.environ["MISSING_PROGRAMS_LOG"] = str(log)
        # A fixture that serves several tests runs only for the first, so what it missed is kept.
        self._of_fixtures = {}
        self._of_test = set()

    def _take(self):
        """The missing programs that were started since the last call."""
        programs = set(self._log.read_text().split())
        self._log.write_text("")
        return programs

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef):
        self._of_test |= self._take()
        try:
            return (yield)
        finally:
            if missed := self._take():
                self._of_fixtures[fixturedef] = missed
                self._of_test |= missed

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item, call):
        report = yield
        programs, self._of_test = self._of_test | self._take(), set()
        for fixture, missed in self._of_fixtures.items():
            if fixture.argname in item.fixturenames and item.nodeid.startswith(fixture.baseid):
                programs |= missed
        # A test that passes is skipped too, since it has checked nothing with that program.
        if programs and (call.when != "teardown" or report.failed):
            report.outcome = "skipped"
            report.longrepr = (str(item.path), item.location[1], f"needs {' and '.join(sorted(programs))}")
        return report


def _skipped(config):
    return config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped", [])


def pytest_sessionfinish(session):
    is_worker = hasattr(session.config, "workerinput")
    if not is_worker and session.config.getoption("--no-skips") and _skipped(session.config):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def pytest_terminal_summary(terminalreporter, config):
    files = defaultdict(Counter)
    for report in _skipped(config):
        files[report.longrepr[2].removeprefix("Skipped: ")][report.nodeid.partition("::")[0]] += 1
    if files:
        terminalreporter.section("skipped, which --no-skips forbids" if config.getoption("--no-skips") else "skipped")
    for reason, counts in sorted(files.items()):
        terminalreporter.line(reason)
        for file, count in sorted(counts.items()):
            terminalreporter.line(f"  {count:4} in {file}")
