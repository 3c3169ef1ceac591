package store

import (
	"database/sql"
	"encoding/json"

	"luca/record"
)

type storedGroup struct {
	id     int64
	group  *record.Group
	prompt string
}

// A groupSet holds all of a database's groups, since each one's label depends on the others.
type groupSet struct {
	groupsVersion
	inOrder []storedGroup
	byID    map[int64]storedGroup
}

type groupsVersion struct{ latest, revision int64 }

// groups reads the groups again only if they have changed.
func (db *DB) groups() (groupSet, error) {
	revision := "(SELECT revision FROM status)"
	if db.format < 2 {
		revision = "0"
	}
	set := groupSet{byID: map[int64]storedGroup{}}
	err := db.each("SELECT coalesce(max(id), 0), "+revision+" FROM groups", nil, func(rows *sql.Rows) error { return rows.Scan(&set.latest, &set.revision) })
	if err != nil {
		return groupSet{}, err
	}
	if cached := db.groupCache.Load(); cached != nil && cached.groupsVersion == set.groupsVersion {
		return *cached, nil
	}
	labels, err := db.Labels()
	if err != nil {
		return groupSet{}, err
	}
	var all []*record.Group
	err = db.each("SELECT id, definition, prompt FROM groups ORDER BY definition", nil, func(rows *sql.Rows) error {
		g := storedGroup{group: new(record.Group)}
		var definition sql.RawBytes
		if err := rows.Scan(&g.id, &definition, &g.prompt); err != nil {
			return err
		}
		err := json.Unmarshal(definition, g.group)
		g.group.GivenLabel = labels[g.group.AgentKey()]
		set.inOrder, set.byID[g.id], all = append(set.inOrder, g), g, append(all, g.group)
		return err
	})
	if err != nil {
		return groupSet{}, err
	}
	record.LabelAgents(all)
	db.groupCache.Store(&set)
	return set, nil
}

// Groups lists the stored groups, which must not be modified.
func (db *DB) Groups() (groups []*record.Group, err error) {
	set, err := db.groups()
	for _, g := range set.inOrder {
		groups = append(groups, g.group)
	}
	return groups, err
}

// Labels returns the labels that users have given, by record.Group.AgentKey.
func (db *DB) Labels() (map[string]string, error) {
	labels := map[string]string{}
	if db.format < 2 {
		return labels, nil
	}
	return labels, db.each("SELECT agent, label FROM labels", nil, func(rows *sql.Rows) error {
		var agent, label string
		err := rows.Scan(&agent, &label)
		labels[agent] = label
		return err
	})
}

// SetLabels labels agents, by record.Group.AgentKey. An empty label takes the given one away.
func (db *DB) SetLabels(labels map[string]string) error {
	return db.perform(func(b *batch) error {
		for agent, label := range labels {
			b.exec("INSERT OR REPLACE INTO labels VALUES (?, ?)", agent, label)
		}
		b.exec("DELETE FROM labels WHERE label = ''")
		b.revise()
		return nil
	})
}

// revise tells every reader that what it has read may be out of date.
func (b *batch) revise() { b.exec("UPDATE status SET revision = revision + 1") }
