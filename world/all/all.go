// Package all registers every world that ships with LUCA. Import it for that effect.
package all

import (
	_ "luca/world/circuit/plugin"  // causal circuits
	_ "luca/world/organism/plugin" // gene networks
	_ "luca/world/pathway/plugin"  // logic networks
)
