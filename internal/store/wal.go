package store

import (
	"bytes"
	"cmp"
	"database/sql"
	"encoding/binary"
	"os"
	"path/filepath"
	"time"

	sqlite3 "modernc.org/sqlite/lib"
)

// walLimit is the size of the write-ahead log at which it is folded into the main file.
const walLimit = 16 << 20

// walPath names a database's write-ahead log, which lies beside the file that a link leads to.
func walPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	return path + "-wal"
}

// sizeOf is -1 for a file that is not there.
func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return -1
	}
	return info.Size()
}

// enterWAL sets the file's journal mode, which lasts. When two processes do so at
// once, SQLite refuses one without waiting, since each holds a lock that the other needs.
func enterWAL(pool *sql.DB) error {
	for deadline := time.Now().Add(patience); ; time.Sleep(10 * time.Millisecond) {
		_, err := pool.Exec("PRAGMA journal_mode = WAL")
		if resultCode(err) != sqlite3.SQLITE_BUSY || time.Now().After(deadline) {
			return err
		}
	}
}

// checkpoint folds the log into the main file, and leaves that file marked as short:
// read without the log, its wal_mark is ahead of its wal_clock. No commit leaves them
// so, since after a kill any SQLite client may fold in the log and make that last.
// The mark comes from SQLite's rule that a checkpoint skips each page which has
// changed since the oldest open snapshot.
func (db *DB) checkpoint() error {
	const tick = "UPDATE wal_clock SET tick = tick + 1;"
	const fold = tick + "PRAGMA wal_checkpoint(PASSIVE)" // if a reader holds this back, the last mark stays
	if _, err := db.pool.Exec(fold); err != nil {
		return err
	}
	marking, err := db.pool.Begin()
	if err != nil {
		return err
	}
	defer marking.Rollback()
	if _, err := marking.Exec(tick + "UPDATE wal_mark SET tick = (SELECT tick FROM wal_clock)"); err != nil {
		return err
	}
	if err := marking.Commit(); err != nil {
		return err
	}
	snapshot, err := db.pool.Query("SELECT tick FROM wal_mark")
	if err != nil {
		return err
	}
	defer snapshot.Close()
	snapshot.Next()
	_, err = db.pool.Exec(fold)
	return cmp.Or(snapshot.Err(), err)
}

// walHolds reports whether a log has a page, by https://sqlite.org/fileformat2.html#walformat.
func walHolds(path string, page, pageSize int64) bool {
	log, err := os.Open(path)
	if err != nil {
		return false
	}
	defer log.Close()
	var header [32]byte
	var frame [24]byte
	_, err = log.ReadAt(header[:], 0)
	for offset := int64(len(header)); err == nil; offset += int64(len(frame)) + pageSize {
		_, err = log.ReadAt(frame[:], offset)
		current := bytes.Equal(frame[8:16], header[16:24]) // their salts
		if err == nil && current && int64(binary.BigEndian.Uint32(frame[:])) == page {
			return true
		}
	}
	return false
}
