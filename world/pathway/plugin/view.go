package plugin

import (
	"luca/view"
	"luca/world/pathway/plugin/views"
)

// View implements view.World.
func (World) View() view.View { return views.View }
