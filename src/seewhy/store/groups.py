"""Keeps the runs of one command together, and chooses which run goes when the history is full."""

import sqlite3

# These tables only add to format 1, so any version that reads the format can still open the file.
TABLES = """
CREATE {temporary} TABLE IF NOT EXISTS groups (name TEXT PRIMARY KEY, bytes INTEGER);
CREATE {temporary} TABLE IF NOT EXISTS members (
    run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE, name TEXT, bytes INTEGER
);
"""
SCHEMA = f"""
{TABLES.format(temporary="")}
CREATE INDEX IF NOT EXISTS members_by_group ON members (name, run);
CREATE TRIGGER IF NOT EXISTS shrink_group AFTER DELETE ON members BEGIN
    UPDATE groups SET bytes = bytes - OLD.bytes WHERE name = OLD.name;
    DELETE FROM groups WHERE name = OLD.name AND NOT EXISTS (SELECT 1 FROM members WHERE name = OLD.name);
END;
"""
_BIG_SHARE = 0.1


def has_tables(database: sqlite3.Connection) -> bool:
    return bool(database.execute("SELECT 1 FROM sqlite_master WHERE name = 'shrink_group'").fetchone())


def join(database: sqlite3.Connection, run: int, group: str, size: int) -> None:
    database.execute("INSERT INTO members VALUES (?, ?, ?)", (run, group, size))
    database.execute(
        "INSERT INTO groups VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET bytes = bytes + ?2", (group, size)
    )


def next_to_go(database: sqlite3.Connection, newest: int, group: str, limit: int) -> int | None:
    """Returns the oldest run of a big group, the growing one first; failing that, the oldest run of all."""
    big = "SELECT name FROM groups WHERE bytes > ? ORDER BY name = ? DESC, bytes DESC"
    for (name,) in database.execute(big, (limit * _BIG_SHARE, group)).fetchall():
        oldest = database.execute("SELECT run FROM members WHERE name = ? ORDER BY run LIMIT 2", (name,)).fetchall()
        if len(oldest) > 1:  # Its last run waits for its turn, like any other entry.
            return oldest[0][0]
    return database.execute("SELECT min(id) FROM runs WHERE id < ?", (newest,)).fetchone()[0]
