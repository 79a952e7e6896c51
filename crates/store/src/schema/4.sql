-- Finds the file that an upload repeats.
CREATE INDEX files_by_digest ON files (digest);

-- Which of its two readings a user has chosen for a kind of figure in a layout of table.
CREATE TABLE layouts (
    user_name TEXT NOT NULL,
    layout {bytes} NOT NULL,
    reading BIGINT NOT NULL,
    PRIMARY KEY (user_name, layout)
);
