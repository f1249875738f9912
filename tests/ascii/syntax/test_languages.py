"""Each sample in cases/ marks what is converted and what stays."""

from pathlib import Path

import pytest

from plainhook import Host
from support.samples import fix, parse, sent, written

CASES = [
    pytest.param(table.stem == "recommended", name, sample, id=f"{table.stem}:{name}")
    for table in sorted(Path(__file__).with_name("cases").glob("*.txt"))
    for name, sample in parse(table.read_text())
]
pytestmark = pytest.mark.parametrize(("recommended", "name", "sample"), CASES)


@pytest.fixture(scope="module")
def hosts():
    with (
        Host({"readable": False, "keepTranslations": False, "seen": False}) as default,
        Host({"recommended": True, "seen": False}) as recommended,
    ):
        yield {False: default, True: recommended}


def test_only_what_is_safe_is_converted(hosts, recommended, name, sample):
    assert fix(hosts[recommended], name, sent(sample)) == written(sample)


def test_a_second_run_changes_nothing(hosts, recommended, name, sample):
    assert fix(hosts[recommended], name, written(sample)) == written(sample)


def test_a_file_saved_on_windows_comes_out_alike(hosts, recommended, name, sample):
    saved = "\ufeff" + sample.replace("\n", "\r\n").removesuffix("\r\n")
    assert fix(hosts[recommended], name.upper(), sent(saved)) == written(saved)
