BEGIN TRANSACTION;
CREATE TABLE embeddings (
    id INTEGER PRIMARY KEY AUTOINCREMENT, digest TEXT NOT NULL, model TEXT NOT NULL, vector BLOB NOT NULL,
    UNIQUE (digest, model)
);
INSERT INTO "embeddings" VALUES(1,'4668d369e5b6d24b59c1037eb8a206ec','fake matcher',X'0000003C0000003C');
CREATE TABLE files (
    path BLOB PRIMARY KEY, stamp TEXT NOT NULL, digest TEXT NOT NULL, identity TEXT NOT NULL, missing_since REAL
) WITHOUT ROWID;
INSERT INTO "files" VALUES(X'2F70686F746F732F6361742E6A7067','1 2 3','4668d369e5b6d24b59c1037eb8a206ec','4 1 2',NULL);
INSERT INTO "files" VALUES(X'2F70686F746F732F676F6E652E6A7067','5 6 7','00000000000000000000000000000000','8 5 6',4000000000.0);
CREATE TABLE findings (
    digest TEXT NOT NULL, kind TEXT NOT NULL, version TEXT NOT NULL, key BLOB NOT NULL, value BLOB NOT NULL,
    UNIQUE (digest, kind, version, key)
);
INSERT INTO "findings" VALUES('4668d369e5b6d24b59c1037eb8a206ec','text','00000000',X'6B6B6B6B6B6B6B6B6B6B6B6B6B6B6B6B6B6B6B6B',X'5B5D');
CREATE INDEX files_by_digest ON files (digest);
CREATE INDEX files_by_identity ON files (identity);
CREATE INDEX missing_files ON files (missing_since) WHERE missing_since IS NOT NULL;
CREATE INDEX texts ON findings (digest) WHERE kind = 'text';
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('embeddings',1);
COMMIT;
PRAGMA user_version = 1;
