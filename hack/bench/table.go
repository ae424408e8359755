package main

import (
	"fmt"
	"slices"
	"strings"
)

const megabyte = 1e6

// A figure is something that is measured: a row of a table.
type figure struct{ name, unit string }

// A series is repeated measurements of one thing. It is never empty.
type series []float64

func (s series) median() float64 {
	sorted := slices.Sorted(slices.Values(s))
	return (sorted[(len(s)-1)/2] + sorted[len(s)/2]) / 2
}

type cell struct {
	row    figure
	column string
}

// A table holds a value from each round for each figure and column, in the order first seen.
type table struct {
	rows    []figure
	columns []string
	cells   map[cell]series
}

func (t *table) add(row figure, column string, value float64) {
	if t.cells == nil {
		t.cells = map[cell]series{}
	}
	if !slices.Contains(t.rows, row) {
		t.rows = append(t.rows, row)
	}
	if !slices.Contains(t.columns, column) {
		t.columns = append(t.columns, column)
	}
	t.cells[cell{row, column}] = append(t.cells[cell{row, column}], value)
}

// ratio divides the median of one column by that of another, if both were measured.
func (t *table) ratio(row figure, over, under string) (float64, bool) {
	a, b := t.cells[cell{row, over}], t.cells[cell{row, under}]
	if a == nil || b == nil {
		return 0, false
	}
	return a.median() / b.median(), true
}

func (t *table) markdown() string {
	return t.render(func(row figure, column string) string {
		values := t.cells[cell{row, column}]
		if values == nil {
			return ""
		}
		text := row.quantity(values.median())
		if len(values) > 1 {
			text += fmt.Sprintf(" (%s–%s)", format(slices.Min(values)), format(slices.Max(values)))
		}
		return text
	})
}

// multiples gives each figure as a multiple of that in one column, if that column was measured.
func (t *table) multiples(base, description string) string {
	if !slices.Contains(t.columns, base) {
		return ""
	}
	return "\nAs a multiple of the " + description + ":\n\n" + t.render(func(row figure, column string) string {
		if value, ok := t.ratio(row, column, base); ok {
			return format(value)
		}
		return ""
	})
}

func (t *table) render(text func(row figure, column string) string) string {
	var out strings.Builder
	out.WriteString(markdownHeader(append([]string{"Figure"}, t.columns...)...))
	for _, row := range t.rows {
		line := []string{row.name}
		for _, column := range t.columns {
			line = append(line, text(row, column))
		}
		out.WriteString(markdownRow(line...))
	}
	return out.String()
}

func markdownHeader(names ...string) string {
	return markdownRow(names...) + strings.Repeat("|---", len(names)) + "|\n"
}

func markdownRow(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

func (f figure) quantity(value float64) string {
	return strings.TrimSpace(format(value) + " " + f.unit)
}

// format keeps three significant digits, and never uses an exponent for a large value.
func format(value float64) string {
	if value >= 100 {
		return fmt.Sprintf("%.0f", value)
	}
	return fmt.Sprintf("%.3g", value)
}
