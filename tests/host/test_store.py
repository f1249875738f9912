"""State, under real processes that compete, die and run out of room."""

import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from plainhook import PlainhookError, Store, hookimpl

SCHEMA = "CREATE TABLE item (number INTEGER PRIMARY KEY, filler BLOB)"
OPENING = f"""
import pathlib, sys
from plainhook import Store
store = Store(pathlib.Path(sys.argv[1]), "demo")
store.define({SCHEMA!r})
def add(size=0):
    with store.transaction() as database:
        (number,) = database.execute("SELECT count(*) FROM item").fetchone()
        database.execute("INSERT INTO item VALUES (? + 1, randomblob(?))", (number, size))
    return number
"""


@pytest.fixture
def store(tmp_path):
    return opened(tmp_path, SCHEMA)


def opened(root, *migrations):
    store = Store(root, "demo")
    store.define(*migrations)
    return store


def count(store):
    with store.transaction() as database:
        return database.execute("SELECT count(*) FROM item").fetchone()[0]


def fill(store, rows=20):
    with store.transaction() as database:
        database.executemany("INSERT INTO item VALUES (NULL, randomblob(2000))", [()] * rows)


def start(root, source):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen([sys.executable, "-c", OPENING + source, root], text=True, **pipes)


def race(root, source):
    """Run four processes from the same moment, and give what they logged."""
    racers = [start(root, f"print(flush=True); sys.stdin.readline()\n{source}") for _ in range(4)]
    for racer in racers:
        racer.stdout.readline()
    for racer in racers:
        print(file=racer.stdin, flush=True)
    logged = "".join(racer.communicate(timeout=120)[1] for racer in racers)
    assert [racer.returncode for racer in racers] == [0] * 4, logged
    return logged


def set_aside(store):
    return [file.read_bytes() for file in store.path.parent.glob("*.damaged-*")]


def test_four_processes_lose_no_update(store, tmp_path):
    race(tmp_path, "for _ in range(50): add()")

    assert count(store) == 200


@pytest.mark.parametrize("acknowledged", [1, 4, 9])
def test_a_kill_loses_nothing_that_was_acknowledged(store, tmp_path, acknowledged):
    with start(tmp_path, "while True: print(add(300_000), flush=True)") as writer:
        heard = [writer.stdout.readline() for _ in range(acknowledged)]
        writer.kill()
        heard += writer.stdout.readlines()

    assert count(store) in (len(heard), len(heard) + 1)
    assert not set_aside(store)


def test_a_kill_in_the_middle_of_a_write_undoes_all_of_it(store, tmp_path):
    fill(store)
    size = store.path.stat().st_size
    source = """with store.transaction() as database:
        database.execute("UPDATE item SET filler = randomblob(500000)")
        database.execute("DELETE FROM item WHERE number = 1")
        print(flush=True); sys.stdin.read()"""
    with start(tmp_path, source) as writer:
        writer.stdout.readline()
        assert store.path.stat().st_size > size
        writer.kill()

    assert count(opened(tmp_path, SCHEMA)) == 20


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"not a database",
        lambda data: data[: len(data) // 2],
        lambda data: data[:-4096] + b"\xff" * 4096,
        lambda data: data.replace(b"CREATE TABLE", b"CREATE CABLE"),
    ],
    ids=["replaced", "cut short", "one page", "schema"],
)
def test_a_damaged_file_is_set_aside_with_a_message(store, tmp_path, caplog, damage):
    fill(store)
    store.path.write_bytes(damaged := damage(store.path.read_bytes()))

    assert count(opened(tmp_path, SCHEMA)) == 0

    assert set_aside(store) == [damaged]
    assert f"{store.path}.damaged-" in caplog.text


def test_damage_while_in_use_fails_one_transaction(store):
    fill(store)
    store.path.write_bytes(damaged := store.path.read_bytes()[:-4096] + b"\xff" * 4096)

    with pytest.raises(PlainhookError, match="was damaged"):
        count(store)

    assert count(store) == 0
    assert set_aside(store) == [damaged]


def test_a_large_file_is_not_read_through_but_is_set_aside_by_whoever_meets_damage(store, tmp_path):
    fill(store, 1000)
    store.path.write_bytes(damaged := store.path.read_bytes()[:-4096] + b"\xff" * 4096)
    with opened(tmp_path, SCHEMA).transaction() as database:
        assert database.execute("SELECT min(number) FROM item").fetchone()[0] == 1

    with pytest.raises(PlainhookError, match="was damaged"):
        count(opened(tmp_path, SCHEMA))

    assert set_aside(store) == [damaged]
    assert count(opened(tmp_path, SCHEMA)) == 0


def test_processes_that_meet_damage_together_set_it_aside_once(store, tmp_path):
    fill(store)
    store.path.write_bytes(b"rubbish" * 1000)

    logged = race(tmp_path, "for _ in range(5): add()")

    assert logged.count("was damaged") == 1
    assert set_aside(store) == [b"rubbish" * 1000]
    assert count(store) == 20


def test_a_newer_version_is_refused_and_left_as_it_is(store, tmp_path):
    fill(opened(tmp_path, SCHEMA, "ALTER TABLE item RENAME filler TO body"))
    before = store.path.read_bytes()

    with pytest.raises(PlainhookError, match="newer plainhook"):
        count(store)

    assert store.path.read_bytes() == before


def test_a_migration_happens_whole_or_not_at_all(store, tmp_path):
    fill(store)
    with pytest.raises(PlainhookError, match="no such table"):
        count(opened(tmp_path, SCHEMA, "DELETE FROM item; DELETE FROM nothing_here"))
    assert count(store) == 20

    trigger = "CREATE TRIGGER once AFTER INSERT ON item BEGIN DELETE FROM item; END; SELECT ';'"
    fill(newer := opened(tmp_path, SCHEMA, trigger))

    assert count(newer) == 0
    with closing(sqlite3.connect(store.path)) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (2,)


def test_an_error_of_the_block_is_its_own_and_commits_nothing(store):
    with pytest.raises(FileNotFoundError), store.transaction() as database:
        database.execute("INSERT INTO item VALUES (1, '')")
        raise FileNotFoundError

    assert count(store) == 0


def test_a_write_with_no_room_is_a_clear_error_and_loses_nothing(store, tmp_path):
    fill(store)
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))"

    _, error = start(tmp_path, f"{limit}; add(500_000)").communicate(timeout=60)

    assert f"StoreError: cannot use {store.path}" in error
    assert "has room" in error
    assert count(opened(tmp_path, SCHEMA)) == 20


def test_a_state_directory_that_cannot_be_written_ends_no_turn(make_agent, home, caplog):
    class Counter:
        def __init__(self, context):
            self.store = context.store

        @hookimpl
        def tool_execute_before(self, event):
            count(self.store)

    (home / "state").write_text("a file in the way, which stops root too")

    assert make_agent(plugins=[Counter]).before("shell", command="ls") == {"command": "ls"}
    assert "check that its folder is writable" in caplog.text


def test_a_statement_that_sqlite_does_not_know_names_its_version_and_not_the_folder(store):
    with pytest.raises(PlainhookError) as caught, store.transaction() as database:
        database.execute("SELECT * FROM item IN SOME LATER DIALECT")

    assert f"SQLite {sqlite3.sqlite_version} refuses" in str(caught.value)
    assert "writable" not in str(caught.value)


def test_no_statement_needs_a_newer_sqlite_than_long_term_distributions_have():
    """RHEL 8 has 3.26, Ubuntu 20.04 has 3.31, and Debian 11 and RHEL 9 have 3.34."""
    newer = re.compile(
        r"\sRETURNING\s|\) STRICT\b|DROP COLUMN|NULLS (FIRST|LAST)|unixepoch\(|IIF\("
    )
    top = Path(__file__).parents[2]
    sources = [*top.glob("src/**/*.py"), *top.glob("plugins/**/*.py")]

    assert sources
    assert [file.name for file in sources if newer.search(file.read_text("utf-8"))] == []
