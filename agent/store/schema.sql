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
