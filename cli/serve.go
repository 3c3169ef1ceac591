package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"luca/cli/flags"
	"luca/internal/pool"
	"luca/internal/server"
	"luca/internal/store"
	"luca/internal/web"
	"luca/record"
	"luca/world"
)

type serveFlags struct {
	db                       *string
	addr, publicURL          string
	hosts                    []string
	noStore, json, withStdin bool
	limits                   pool.Limits
	memoryMiB                uint32
}

func newServe() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the web pages, the HTTP API, MCP and OpenEnv",
		Long: `Serve the web pages, the HTTP API, MCP for each episode and OpenEnv for each world.
Finished episodes go into the database, beside those of luca run.

An episode's own URL opens that episode alone. Everything else needs the token,
which is LUCA_TOKEN, or random.`,
		Example: `  luca serve
  luca serve --no-store --max-episodes 100000 --max-memory 16384
  LUCA_SECRET=... luca serve --addr 0.0.0.0:8000 --public-url http://luca:8000`,
		Args: cobra.NoArgs,
	}
	f, set := serveFlags{db: addDBFlag(cmd), limits: pool.DefaultLimits}, cmd.Flags()
	set.SortFlags = false
	set.BoolVar(&f.noStore, "no-store", false, "keep no episodes, and open no database")
	set.StringVar(&f.addr, "addr", "127.0.0.1:8000", "the `address` to listen on; port 0 takes a free one")
	set.StringVar(&f.publicURL, "public-url", "", "the `URL` at which agents reach this server (default: the one that the harness used)")
	set.StringSliceVar(&f.hosts, "allow-host", nil, "host `names` to answer to, beside localhost and addresses")
	set.IntVar(&f.limits.Episodes, "max-episodes", f.limits.Episodes, "episodes in play at once")
	set.Uint32Var(&f.memoryMiB, "max-memory", uint32(f.limits.Memory>>20), "memory for episodes and sockets, in `MiB`")
	set.DurationVar(&f.limits.Idle, "idle", f.limits.Idle, "end an episode that gets no call for this long; 0 for never")
	set.BoolVar(&f.json, "json", false, "print the URLs and the token as one line of JSON")
	set.BoolVar(&f.withStdin, "exit-with-stdin", false, "shut down when standard input closes, as it does when a parent process dies")
	cmd.MarkFlagsMutuallyExclusive("db", "no-store")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return f.serve(cmd) }
	return cmd
}

func (f *serveFlags) serve(cmd *cobra.Command) (err error) {
	config, poolConfig, err := f.configure()
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", f.addr)
	if err != nil {
		return fmt.Errorf("%w: choose another --addr, such as 127.0.0.1:0 for any free port", err)
	}
	defer listener.Close()
	if !f.noStore {
		if config.DB, err = store.Create(*f.db); err != nil {
			return err
		}
		defer func() { err = cmp.Or(err, config.DB.Close()) }()
		poolConfig.Store, poolConfig.Journal = config.DB.PutRepeat, config.DB
	}
	config.Pool = pool.New(poolConfig)
	if config.DB != nil {
		if err := config.Pool.Restore(cmd.Context()); err != nil {
			cmd.PrintErrln("luca:", err)
		}
		lab := web.New(config.DB, config.Pool, poolConfig.Secret)
		defer lab.Close()
		config.Pages = lab
	}
	defer runtime.KeepAlive(paceCollector(poolConfig.Memory))

	ctx, stop := context.WithCancel(cmd.Context())
	defer stop()
	if f.withStdin {
		go func() {
			_, _ = io.Copy(io.Discard, cmd.InOrStdin())
			stop()
		}()
	}
	f.announce(cmd, listener.Addr().(*net.TCPAddr), config)
	return server.Serve(ctx, listener, config)
}

// paceCollector keeps garbage to half of what is live, and within the limit.
// The ballast is never touched, and so takes no memory; it spares a small heap
// from being collected constantly.
func paceCollector(limit int64) (ballast []byte) {
	const ballastSize = 64 << 20
	debug.SetGCPercent(50)
	debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), limit+ballastSize+96<<20))
	return make([]byte, ballastSize)
}

func (f *serveFlags) configure() (config server.Config, poolConfig pool.Config, err error) {
	config = server.Config{Worlds: world.All(), Hosts: f.hosts, Token: cmp.Or(strings.TrimSpace(os.Getenv("LUCA_TOKEN")), rand.Text())}
	f.limits.Memory = int64(f.memoryMiB) << 20
	poolConfig = pool.Config{Limits: f.limits, World: world.Find}
	if f.limits.Episodes < 1 || f.memoryMiB < 16 || f.limits.Idle < 0 {
		return config, poolConfig, errors.New("--max-episodes must be at least 1, --max-memory at least 16, and --idle not negative")
	}
	if f.publicURL != "" {
		u, err := url.Parse(f.publicURL)
		if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || u.RawQuery+u.Fragment != "" {
			return config, poolConfig, fmt.Errorf("--public-url must look like http://luca:8000, not %.80q", f.publicURL)
		}
		config.PublicURL = u
	}
	poolConfig.Secret, err = flags.Secret()
	return config, poolConfig, err
}

func (f *serveFlags) announce(cmd *cobra.Command, addr *net.TCPAddr, config server.Config) {
	if !addr.IP.IsLoopback() {
		cmd.PrintErrln("Other machines can reach this server, and its traffic is not encrypted.")
	}
	if addr.IP.IsUnspecified() {
		addr = &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: addr.Port}
	}
	base, out := "http://"+addr.String(), cmd.OutOrStdout()
	openEnv := map[string]string{}
	text := fmt.Sprintf("Pages     %s\nHTTP API  %s/v1, with Authorization: Bearer %s\n", server.Link(base, config.Token), base, config.Token)
	for _, w := range config.Worlds {
		name := w.About().Name
		openEnv[name] = server.OpenEnvURL(base, config.Token, name)
		text += fmt.Sprintf("OpenEnv   %s\n", openEnv[name])
	}
	if f.json {
		text = string(record.Encode(map[string]any{"url": base, "token": config.Token, "link": server.Link(base, config.Token), "openenv": openEnv})) + "\n"
	}
	fmt.Fprint(out, text)
}
