package report

import (
	"strings"

	"luca/report/analysis"
	"luca/report/document"
)

// A Column gives a cell for each entry.
type Column struct {
	Title string
	Cell  func(*Entry) document.Cell
}

// Only works the column out from some of each entry's episodes, as Pool.Only picks them.
func (c Column) Only(name, value string) Column {
	return Column{c.Title, func(e *Entry) document.Cell {
		part := *e
		part.Pool, part.ranked = e.Only(name, value), analysis.Sample{}
		return c.Cell(&part)
	}}
}

// MeanOf is the mean of a score or measure, to so many decimals.
func MeanOf(title, metric string, digits int) Column {
	return Column{title, func(e *Entry) document.Cell { return document.Mean(e.Sample(metric), digits) }}
}

// Means are those of metrics that are their own headings.
func Means(metrics ...string) []Column {
	return collect(metrics, func(metric string) Column { return MeanOf(Words(metric), metric, 3) })
}

// GapOf is the paired difference between two metrics of one entry.
func GapOf(title, metric, less string) Column {
	return Column{title, func(e *Entry) document.Cell { return document.Mean(e.Sample(metric).Minus(e.Sample(less)), 3) }}
}

// TotalOf is a metric's sum over episodes, scored or not.
func TotalOf(title, metric string, digits int) Column {
	return Column{title, func(e *Entry) document.Cell {
		sum, episodes := e.Total(metric)
		if episodes == 0 {
			return document.Blank
		}
		cell := document.Number(sum, digits)
		cell.Metric, cell.Episodes = metric, selectionOf(e.Only(metric, analysis.Nonzero))
		return cell
	}}
}

// CountOf counts episodes.
func CountOf(title string) Column {
	return Column{title, func(e *Entry) document.Cell {
		cell := document.Count(len(e.Episodes))
		cell.Episodes = selectionOf(e.Pool)
		return cell
	}}
}

func selectionOf(p *analysis.Pool) *analysis.Selection {
	if len(p.Episodes) == 0 {
		return nil
	}
	return new(p.Selection())
}

// ChancesOf counts the episodes that have a metric at all, and is blank for none.
func ChancesOf(title, metric string) Column {
	return Column{title, func(e *Entry) document.Cell {
		if len(e.Episodes) == 0 {
			return document.Blank
		}
		return CountOf(title).Cell(e)
	}}.Only(metric, analysis.Any)
}

// AgentCell names an entry's agent.
func AgentCell(e *Entry) document.Cell {
	return document.Cell{Text: e.Label(), Label: true, Group: e.Group, Episodes: selectionOf(e.Pool)}
}

// Decimals is how many a metric is shown to.
func Decimals(metric string) int {
	switch {
	case strings.HasSuffix(metric, analysis.Tokens):
		return 0
	case metric == analysis.Cost:
		return 4
	}
	return 3
}
