package ssa

// Summarize fills in Uses, Size, Callees, TailCalls and Escapes for a valid module whose Funcs hold all the bodies.
func (m *Module) Summarize() {
	escape := func(kind Entity, index uint32) {
		if kind == OfFunc {
			m.Funcs[index].Escapes = true
		}
	}
	escapeAll := func(exprs ...Expr) {
		for _, e := range exprs {
			for _, term := range e {
				escape(term.Op.Info().Aux, term.Index)
			}
		}
	}
	if m.HasStart {
		escape(OfFunc, m.Start)
	}
	for _, e := range m.Exports {
		escape(e.Kind, e.Index)
	}
	for _, g := range m.Globals {
		escapeAll(g.Init)
	}
	for _, t := range m.Tables {
		escapeAll(t.Init)
	}
	for _, e := range m.Elems {
		escapeAll(e.Items...)
	}
	for _, d := range m.Data {
		for _, r := range d.Relocs {
			escape(r.Kind, r.Index)
		}
	}
	m.Uses = m.DeclaredFeatures()
	lastCaller := make([]*FuncDecl, len(m.Funcs))
	for i := range m.Funcs {
		decl := &m.Funcs[i]
		f := decl.Body
		if f == nil {
			continue
		}
		decl.Size, decl.Callees = 0, nil
		for b := range Block(f.NumBlocks()) {
			for v := range f.Insts(b) {
				decl.Size++
				uses := f.Inst(v).features()
				m.Uses, decl.TailCalls = m.Uses|uses, decl.TailCalls || uses&TailCalls != 0
				if in := f.Inst(v); in.Op != Call {
					escape(in.Op.Info().Aux, in.Aux)
				} else if lastCaller[in.Aux] != decl {
					lastCaller[in.Aux] = decl
					decl.Callees = append(decl.Callees, in.Aux)
				}
			}
		}
	}
}
