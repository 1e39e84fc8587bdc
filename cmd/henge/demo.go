package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"
)

const demoSize = 3

// demoQuery is indented to line up under its curl command.
const demoQuery = `{
    "queryType": "topN", "dataSource": "` + demoDataSource + `", "intervals": ["2000/3000"], "granularity": "all",
    "dimension": "campaign", "metric": "clicks", "threshold": 5,
    "aggregations": [{"type": "count", "name": "views"},
                     {"type": "longSum", "name": "clicks", "fieldName": "clicks"}]}`

type demoCommands struct {
	Demo     demoCommand     `cmd:"" help:"Run three nodes on this machine and stream example events into them."`
	DemoNode demoNodeCommand `cmd:"" hidden:""`
}

type demoCommand struct {
	Port int    `env:"HENGE_DEMO_PORT" placeholder:"PORT" default:"8888" help:"The first of three ports in a row (default: ${default})."`
	Data string `env:"HENGE_DEMO_DATA" placeholder:"DIR" help:"Keep the nodes' data and logs here. Without it, they are deleted on exit."`
}

// Run serves until ctx ends or no node is left.
func (d *demoCommand) Run(ctx context.Context) (err error) {
	if last := math.MaxUint16 - demoSize + 1; d.Port < 1 || d.Port > last {
		return usageError{fmt.Errorf("--port must be from 1 to %d", last)}
	}
	addresses, err := freeAddresses(d.Port, demoSize)
	if err != nil {
		return err
	}
	dir, temporary := d.Data, d.Data == ""
	if temporary {
		if dir, err = os.MkdirTemp("", "henge-demo-"); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	}

	fmt.Println("Starting three nodes...")
	nodes, err := startDemoNodes(addresses, dir, temporary)
	if err != nil {
		return err
	}
	defer nodes.stop()
	err = present(ctx, nodes)
	if ctx.Err() != nil {
		fmt.Println("\nStopping.")
		return nil
	}
	return err
}

// present streams events and tells the user what happens. It ends only with an error.
func present(ctx context.Context, nodes *demoNodes) error {
	if err := nodes.awaitCluster(ctx); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return reportLosses(ctx, nodes) })
	group.Go(func() error {
		stream := newDemoStream(nodes.addresses())
		if err := loadHistory(ctx, stream); err != nil {
			return err
		}
		if err := showQuery(ctx, stream, nodes.all[0].address); err != nil {
			return err
		}
		showNodes(nodes)
		return stream.pushLive(ctx)
	})
	return group.Wait()
}

func loadHistory(ctx context.Context, stream *demoStream) error {
	if loaded, err := stream.hasHistory(ctx); err != nil || loaded {
		return err
	}
	start := time.Now()
	if err := stream.pushHistory(ctx); err != nil {
		return err
	}
	fmt.Printf("Pushed a day of ad events, %d rows, in %.1f s.\n", historyEvents, time.Since(start).Seconds())
	return nil
}

func showQuery(ctx context.Context, stream *demoStream, address string) error {
	start := time.Now()
	body, err := stream.query(ctx, demoQuery)
	if err != nil {
		return err
	}
	elapsed := time.Since(start)
	var answer []struct {
		Timestamp jsontext.Value   `json:"timestamp"`
		Result    []jsontext.Value `json:"result"`
	}
	if err := json.Unmarshal(body, &answer); err != nil {
		return fmt.Errorf("reading the query's answer: %w", err)
	}
	fmt.Printf("\nWhich campaigns get the most clicks? Ask any node:\n\n  curl %s/druid/v2 -H 'Content-Type: application/json' -d '%s'\n", address, demoQuery)
	fmt.Printf("\nThe answer, in %.1f ms:\n\n", elapsed.Seconds()*1000)
	for _, bucket := range answer {
		var rows []string
		for _, row := range bucket.Result {
			rows = append(rows, row.String())
		}
		fmt.Printf("  [{\"timestamp\":%s,\"result\":[\n    %s]}]\n", bucket.Timestamp, strings.Join(rows, ",\n    "))
	}
	return nil
}

func showNodes(nodes *demoNodes) {
	fmt.Printf("\nAnother %d events arrive each second, spread over the nodes:\n\n", liveEventsPerSecond)
	for _, n := range nodes.all {
		fmt.Printf("  %s   http://%s   pid %d\n", n.name, n.address, n.process.Process.Pid)
	}
	fmt.Printf("\nCrash one with `kill -9 %d` and ask again: no row is lost. Ctrl-C stops the demo.\n", nodes.all[demoSize-1].process.Process.Pid)
}

func reportLosses(ctx context.Context, nodes *demoNodes) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case lost := <-nodes.exits:
			fmt.Printf("\n%s is down (%s).\n", lost.name, lost.process.ProcessState)
		}
		switch left := nodes.running(); len(left) {
		case 0:
			return errors.New("no node is left")
		case 1:
			fmt.Printf("%s is no majority: pushes wait, and queries are refused or marked stale.\n", left[0])
		default:
			fmt.Printf("%s carry on, with every row.\n", strings.Join(left, " and "))
		}
	}
}
