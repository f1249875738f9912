"""Changes too large to compare word by word."""

import pytest

from plainhook import Refused
from support import EVERY_RESULT
from support.workbench import Workbench

ROW = "row {} has the same words \u2014 again\u2026 and old \u2192 old, \u2713 now"


@pytest.mark.parametrize("separator", ["\n", "\r\n", " "])
def test_changing_every_row_keeps_the_old_characters_and_converts_the_new(make_host, separator):
    real = separator.join(ROW.format(number % 7) for number in range(2500))
    file = Workbench(make_host(EVERY_RESULT), real)
    sent = file.read().replace("old", "new").replace("v now", "very now \u2022")
    meant = real.replace("old", "new").replace("\u2713 now", "very now *")
    assert file.write(f"first {sent}").split(separator) == f"first {meant}".split(separator)


def test_a_change_past_the_limit_is_refused_or_left_unconverted(make_host):
    real, other = "so \u2014 old\n" * 70_000, "no \u2014 new\n" * 70_000
    with pytest.raises(Refused, match="smaller parts"):
        Workbench(make_host(EVERY_RESULT), real).write(other.replace("\u2014", "-"))
    assert "-" not in Workbench(make_host(), real).write(other)
