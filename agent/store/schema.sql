CREATE TABLE IF NOT EXISTS users (
    user TEXT PRIMARY KEY,
    seen REAL NOT NULL,
    corrections_stamp TEXT
);

CREATE TABLE IF NOT EXISTS conversations (
    user TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    id TEXT NOT NULL,
    title TEXT NOT NULL,
    updated TEXT NOT NULL,
    last_turn INTEGER NOT NULL,
    PRIMARY KEY (user, id)
);

CREATE TABLE IF NOT EXISTS turns (
    number INTEGER PRIMARY KEY,
    user TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    id TEXT NOT NULL,
    conversation TEXT,
    record TEXT NOT NULL,
    paused TEXT,
    UNIQUE (user, id)
);
CREATE INDEX IF NOT EXISTS turns_by_user ON turns (user, number);
CREATE INDEX IF NOT EXISTS turns_by_conversation ON turns (user, conversation, number);

CREATE TABLE IF NOT EXISTS corrections (
    user TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    id TEXT NOT NULL,
    record TEXT NOT NULL,
    UNIQUE (user, id)
);

CREATE TABLE IF NOT EXISTS routes (
    version INTEGER PRIMARY KEY,
    user TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    record TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS routes_by_user ON routes (user, version);

CREATE TABLE IF NOT EXISTS counts (
    key TEXT NOT NULL,
    ends INTEGER NOT NULL,
    uses INTEGER NOT NULL,
    PRIMARY KEY (key, ends)
);

-- A row here means that the file may still hold deleted text, and is to be rewritten at the next start.
CREATE TABLE IF NOT EXISTS deletions (number INTEGER PRIMARY KEY);
INSERT INTO deletions SELECT NULL FROM users LIMIT 1;
CREATE TRIGGER IF NOT EXISTS turn_deleted AFTER DELETE ON turns BEGIN INSERT INTO deletions VALUES (NULL); END;
CREATE TRIGGER IF NOT EXISTS correction_deleted AFTER DELETE ON corrections BEGIN INSERT INTO deletions VALUES (NULL); END;
CREATE TRIGGER IF NOT EXISTS route_deleted AFTER DELETE ON routes BEGIN INSERT INTO deletions VALUES (NULL); END;
