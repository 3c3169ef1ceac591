// Package views is the organism world's part of the web lab.
package views

import (
	"embed"

	"luca/view"
	"luca/world"
	"luca/world/organism"
)

//go:embed *.html *.css
var files embed.FS

// View starts a player in disease mode, where there is the most to do.
var View = view.View{
	Files: files, Read: read, Draw: draw, Opening: organism.ToolInfo, Start: world.Settings{"tier": "", "mode": "disease", "genes": ""},
	Scores: []string{world.Earned, world.Composite, "prediction", "skill", "diagnosis", "rescue"},
}
