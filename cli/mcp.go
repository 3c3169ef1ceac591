package cli

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"luca/cli/flags"
	"luca/episode"
	"luca/internal/pool"
	"luca/internal/routes"
	"luca/internal/server"
	"luca/internal/store"
	"luca/world"
)

func newMCP() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve one episode to an MCP client over standard input and output",
		Long: `Serve one episode to a desktop or coding client, over standard input and output.
Put this in the client's MCP settings, with whole paths:

  {"mcpServers": {"luca": {"command": "/path/to/luca",
    "args": ["mcp", "--db", "/path/to/luca.db", "--agent", "my-client"]}}}

The same command resumes the same episode, and grants no new budget. For a new
one, change --seed or --repeat. Without --seed, the seed is unguessable.`,
		Example: `  luca mcp --agent my-client --seed 3
  luca mcp --agent my-client --agent-setting effort=high --repeat 1
  luca mcp --agent my-client --seed 3 --end   score what was left unfinished`,
		Args: cobra.NoArgs,
	}
	request, set := pool.Request{Via: "mcp"}, cmd.Flags()
	path := addDBFlag(cmd)
	set.StringVar(&request.Agent, "agent", "", "the `label` to store the episode under (default anonymous)")
	set.StringVar(&request.AgentVersion, "agent-version", "", "a mark that keeps this agent's episodes apart from earlier ones")
	set.StringToStringVar(&request.AgentSettings, "agent-setting", nil, "whatever else affects the agent's play, as `name=value`; give it once for each")
	repeat := set.Uint16("repeat", 0, "another number gives another episode")
	end := set.Bool("end", false, "end the episode and store its scores, without serving it")
	set.StringVar(&request.World, "world", "", "the world: "+worldNames())
	instance := flags.AddInstance(cmd, world.All()...)

	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		w, err := world.Find(request.World)
		if err != nil {
			return err
		}
		env, err := instance.Env(w)
		if err != nil {
			return err
		}
		if set.Changed("seed") {
			request.Seed = &instance.Seed
		}
		db, err := store.Create(*path)
		if err != nil {
			return err
		}
		defer func() { err = cmp.Or(err, db.Close()) }()
		stdio, err := server.Resume(cmd.Context(), db, env, request, int(*repeat))
		if err != nil {
			return err
		}
		defer func() { err = cmp.Or(err, stdio.Live.Leave(episode.Unfinished(episode.Resumable))) }()
		if *end {
			return endStdio(cmd, stdio)
		}
		if stdio.Live.Ended() {
			cmd.PrintErrf("Episode %s has ended: change --seed or --repeat for a new one.\n", stdio.ID)
		}
		err = routes.RunMCP(cmd.Context(), stdio, &mcp.StdioTransport{})
		if errors.Is(err, context.Canceled) || errors.Is(err, io.EOF) {
			return nil // which is how clients stop a server
		}
		return err
	}
	return cmd
}

func endStdio(cmd *cobra.Command, stdio *server.Stdio) error {
	if stdio.Live.Contact() == episode.Unseen {
		return errors.New("no such episode has been played: give the same flags as the client does")
	}
	if _, err := stdio.Call(world.EndTool, nil); err != nil {
		return err
	}
	cmd.PrintErrf("The episode is scored: luca show %s\n", stdio.ID)
	return nil
}

// noteUnattributed counts the unfinished episodes that no table can.
func noteUnattributed(cmd *cobra.Command, db *store.DB) {
	if n, err := db.Unattributed(); err == nil && n > 0 {
		cmd.PrintErrf("Unfinished episodes of an earlier `luca mcp`: %d. It did not store whose they are, so they are in no table. "+
			"Run each one's command again to go on with it, or with --end to score it.\n", n)
	}
}
