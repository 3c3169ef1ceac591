// Package views is the organism world's part of the web lab.
package views

import (
	"embed"

	"luca/view"
	"luca/world"
	"luca/world/organism"
)

//go:embed *.html *.css *.js
var files embed.FS

// View starts a player in disease mode, where there is the most to do.
var View = view.View{Files: files, Opening: organism.ToolInfo, Start: world.Settings{"tier": "", "mode": "disease", "genes": ""}, Read: read, Draw: draw}
