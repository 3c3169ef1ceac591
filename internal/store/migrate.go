package store

import (
	"database/sql"
	"embed"
	"fmt"
)

// FormatVersion counts the migrations. A released one never changes.
const FormatVersion = 2

// Each of these takes a database from the format before to that of its number.
// So far they only add tables, which lets Read take an older format as it is.
//
//go:embed migrations/*.sql
var migrations embed.FS

// migrate brings a blank or older database to the current format, in one transaction.
func migrate(pool *sql.DB) error {
	tx, err := pool.Begin()
	if err != nil {
		return err
	}
	defer tx.Rollback()
	var format int
	if err := tx.QueryRow("PRAGMA user_version").Scan(&format); err != nil {
		return err
	}
	if format >= FormatVersion { // another process came first
		return checkFormat(format)
	}
	for next := format + 1; next <= FormatVersion; next++ {
		script, err := migrations.ReadFile(fmt.Sprintf("migrations/%d.sql", next))
		if err == nil {
			_, err = tx.Exec(fmt.Sprintf("%s PRAGMA application_id = %d; PRAGMA user_version = %d;", script, applicationID, next))
		}
		if err != nil {
			return fmt.Errorf("cannot bring it to format %d: %w", next, err)
		}
	}
	return tx.Commit()
}

func checkFormat(format int) error {
	if format > FormatVersion {
		return fmt.Errorf("a newer LUCA wrote it, in format %d, and this one reads up to %d: upgrade LUCA", format, FormatVersion)
	}
	return nil
}
