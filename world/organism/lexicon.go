package organism

import (
	"slices"
	"strconv"
	"strings"

	"luca/world/portable"
)

// A label is an opening, a closing and an ending, such as "drelix-pulse".
var (
	openings      = strings.Fields("bra dre fen glo hul jor kel lum mav nor oph pry quen ros sku tav ulm vex wyn xan yor zel thra ish")
	closings      = strings.Fields("lix mar nod pel quon rith sel tor vane zar dun fex gor hime kith lune mox nith phel rune")
	signalEnds    = strings.Fields("pulse cue tide draft chime glow hum surge drift")
	moduleEnds    = strings.Fields("loop knot relay hub mesh chain ring lattice arbor")
	phenotypeEnds = strings.Fields("level index rate score yield tone")
)

// geneSymbols are human gene symbols, from famous to obscure.
var geneSymbols = strings.Fields(`
	TP53 BRCA1 EGFR MYC KRAS PTEN AKT1 TNF IL6 VEGFA INS APOE CFTR ESR1 MTOR BCL2 RB1
	SMAD4 FOXO3 GATA3 RUNX1 CDK6 ATF4 KEAP1 TSC2 NCOR1 XBP1 SIRT3 PRDM1 TEAD1 ULK1 MAFB IRF8
	ZNF517 TMEM161A CCDC97 FAM118B ANKRD49 LRRC57 WDR89 KLHDC4 OR5K2 SLC35F6 TTC31 ZSCAN25 RNF121 DCAF10 ARMC7 TRIM65 METTL25`)

// labels returns a source of distinct invented labels.
func labels(stream *portable.Stream, ends []string) func() string {
	deck := stream.Deck(len(openings) * len(closings) * len(ends))
	return func() string {
		card := deck.Deal()
		stem := card / len(ends)
		return openings[stem/len(closings)] + closings[stem%len(closings)] + "-" + ends[card%len(ends)]
	}
}

func (o *Organism) useInventedNames(modules int, stream *portable.Stream) {
	for i := range o.Genes {
		o.Genes[i].Name = "G" + padded(i+1)
	}
	next := labels(stream, phenotypeEnds)
	for i := range o.Phenotypes {
		o.Phenotypes[i].Label = next()
	}
	next = labels(stream, signalEnds)
	for i := range o.Signals {
		o.Signals[i].Label = next()
	}
	next = labels(stream, moduleEnds)
	o.Modules = slices.Grow(o.Modules, modules)
	for range modules {
		o.Modules = append(o.Modules, next())
	}
}

func (o *Organism) useRealNames(stream *portable.Stream) {
	for i, symbol := range stream.Perm(len(geneSymbols))[:len(o.Genes)] {
		o.Genes[i].Name = geneSymbols[symbol]
	}
}

// padded spells n with at least three digits.
func padded(n int) string {
	digits := strconv.Itoa(n)
	return "00"[min(2, len(digits)-1):] + digits
}
