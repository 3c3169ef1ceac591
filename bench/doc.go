// Package bench times each feature through the interface that users call:
//
//	go test ./bench -run '^$' -bench . -benchtime 1x -timeout 1h
//
// docs/performance.md has the current figures.
package bench
