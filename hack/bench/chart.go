package main

import (
	"bytes"
	"html/template"
	"os"
	"slices"
)

const (
	panelWidth  = 440
	panelMargin = 52 // For the title, and the space below the last bar.
	barPitch    = 22
	longestBar  = 260
)

const chartTemplate = `<svg xmlns="http://www.w3.org/2000/svg" width="{{.Width}}" height="{{.Height}}" viewBox="0 0 {{.Width}} {{.Height}}" font-family="sans-serif" font-size="13" fill="#1f2328" role="img">
<title>Seatgate beside its peers. Shorter is better.</title>
<rect width="100%" height="100%" fill="#fff"/>
{{- range .Panels}}
<g transform="translate({{.X}},{{.Y}})">
<text x="16" y="26" font-weight="bold">{{.Title}}</text>
{{- range .Bars}}
<g transform="translate(90,{{.Y}})"><text x="-8" y="13" text-anchor="end">{{.Name}}</text><rect width="{{.Length}}" height="16" fill="{{if .Ours}}#0969da{{else}}#afb8c1{{end}}"/><text x="{{.Length}}" dx="6" y="13">{{.Label}}</text></g>
{{- end}}
</g>
{{- end}}
</svg>
`

type chart struct {
	Width, Height int
	Panels        []panel
}

type panel struct {
	X, Y  int
	Title string
	Bars  []bar
}

type bar struct {
	Y, Length   int
	Name, Label string
	Ours        bool
}

// writeChart draws a panel for each figure, two to a row, with a bar from zero for each median.
func writeChart(path string, t *table) error {
	c := chart{Width: 2 * panelWidth}
	for pair := range slices.Chunk(t.rows, 2) {
		most := 0
		for i, row := range pair {
			bars := barsOf(t, row)
			c.Panels = append(c.Panels, panel{X: i * panelWidth, Y: c.Height, Title: row.name, Bars: bars})
			most = max(most, len(bars))
		}
		c.Height += panelMargin + most*barPitch
	}
	var svg bytes.Buffer
	if err := template.Must(template.New("chart").Parse(chartTemplate)).Execute(&svg, c); err != nil {
		return err
	}
	return os.WriteFile(path, svg.Bytes(), 0o600)
}

func barsOf(t *table, row figure) (bars []bar) {
	var medians series
	for _, column := range t.columns {
		if values := t.cells[cell{row, column}]; values != nil {
			medians = append(medians, values.median())
			bars = append(bars, bar{Name: column, Label: row.quantity(values.median()), Ours: column == "seatgate" || column == "claims"})
		}
	}
	for i, median := range medians {
		bars[i].Y = 38 + i*barPitch
		bars[i].Length = max(1, int(longestBar*median/slices.Max(medians)))
	}
	return bars
}
