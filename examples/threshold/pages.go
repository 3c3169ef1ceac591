package main

import (
	"embed"

	"luca/report"
	"luca/view"
	"luca/world"
)

// Sections implements report.World.
func (World) Sections() []report.Section {
	return []report.Section{{ID: "thresholds", Title: "Thresholds", Intro: "How often each agent found the threshold.", Build: func(b *report.Builder) {
		b.Grid(report.MeanOf("found", world.Earned, 2), report.MeanOf("budget use", "budget_use", 2)).Table("Thresholds found")
	}}}
}

//go:embed view.html
var files embed.FS

// View implements view.World.
func (World) View() view.View { return view.View{Files: files} }
