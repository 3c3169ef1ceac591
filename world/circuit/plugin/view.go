package plugin

import (
	"luca/view"
	"luca/world/circuit/plugin/views"
)

// View implements view.World.
func (World) View() view.View { return views.View }
