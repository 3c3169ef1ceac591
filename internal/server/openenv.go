package server

import "net/url"

const openEnvPrefix = "/openenv/"

// OpenEnvURL is the base URL of a world for OpenEnv's clients. It carries the
// token, since they send no headers.
func OpenEnvURL(base, token, world string) string {
	return base + openEnvPrefix + url.PathEscape(token) + "/" + world
}
