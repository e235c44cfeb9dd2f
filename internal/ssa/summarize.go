package ssa

// Summarize fills in Uses, Size, Callees, TailCalls and Escapes for a valid module whose Funcs hold all the bodies.
func (m *Module) Summarize() {
	m.summarizeDecls()
	lastCaller := make([]*FuncDecl, len(m.Funcs))
	for i := range m.Funcs {
		if decl := &m.Funcs[i]; decl.Body != nil {
			m.summarizeBody(decl, lastCaller)
		}
	}
}

func (m *Module) markEscaping(kind Entity, index uint32) {
	if kind == OfFunc {
		m.Funcs[index].Escapes = true
	}
}

func (m *Module) summarizeDecls() {
	m.Uses = m.DeclaredFeatures()
	markAll := func(exprs ...Expr) {
		for _, e := range exprs {
			for _, term := range e {
				m.markEscaping(term.Op.Info().Aux, term.Index)
			}
		}
	}
	if m.HasStart {
		m.markEscaping(OfFunc, m.Start)
	}
	for _, e := range m.Exports {
		m.markEscaping(e.Kind, e.Index)
	}
	for _, g := range m.Globals {
		markAll(g.Init)
	}
	for _, t := range m.Tables {
		markAll(t.Init)
	}
	for _, e := range m.Elems {
		markAll(e.Items...)
	}
	for _, d := range m.Data {
		for _, r := range d.Relocs {
			m.markEscaping(r.Kind, r.Index)
		}
	}
}

// summarizeBody uses lastCaller, which is indexed by function, to list each callee once.
func (m *Module) summarizeBody(decl *FuncDecl, lastCaller []*FuncDecl) {
	f := decl.Body
	decl.Size, decl.Callees = 0, nil
	for b := range Block(f.NumBlocks()) {
		for v := range f.Insts(b) {
			in := f.Inst(v)
			uses := in.features()
			m.Uses |= uses
			decl.TailCalls = decl.TailCalls || uses&TailCalls != 0
			decl.Size++
			if in.Op != Call {
				m.markEscaping(in.Op.Info().Aux, in.Aux)
			} else if lastCaller[in.Aux] != decl {
				lastCaller[in.Aux] = decl
				decl.Callees = append(decl.Callees, in.Aux)
			}
		}
	}
}
