package reduce

import (
	"slices"

	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/trial"
)

// fewerDeclarations drops exports that the plan does not call, and all that nothing refers to.
func (r *reducer) fewerDeclarations() (progress bool) {
	m := r.copy()
	m.Exports = slices.DeleteFunc(slices.Clone(m.Exports), func(e ssa.Export) bool {
		return !slices.ContainsFunc(r.plan.Sessions, func(s trial.Session) bool {
			return slices.ContainsFunc(s.Calls, func(c trial.Call) bool { return c.Export == e.Name })
		})
	})
	progress = len(m.Exports) < len(r.module.Exports) && r.try(m)
	if m = r.copy(); m.HasStart {
		m.HasStart, m.Start = false, 0
		progress = r.try(m) || progress
	}
	for _, kind := range []ssa.Entity{ssa.OfElem, ssa.OfSegment, ssa.OfData, ssa.OfFunc, ssa.OfGlobal, ssa.OfTable, ssa.OfMemory, ssa.OfTag} {
		unused := r.unused(kind)
		progress = minimize(r.ctx, len(unused), func(start, end int) bool { return r.try(r.without(kind, unused[start:end])) }) || progress
	}
	for i := range r.module.Data {
		if m := r.copy(); len(m.Data[i].Bytes) > 0 {
			m.Data = slices.Clone(m.Data)
			m.Data[i].Bytes = nil
			progress = r.try(m) || progress
		}
	}
	return progress
}

func (r *reducer) unused(kind ssa.Entity) (list []uint32) {
	used := make([]bool, r.module.Count(kind))
	r.renumbered(kind, func(i uint32) uint32 {
		used[i] = true
		return i
	})
	for i := range used {
		if !used[i] {
			list = append(list, uint32(i))
		}
	}
	return list
}

// without drops declarations, listed in order, that nothing refers to.
func (r *reducer) without(kind ssa.Entity, gone []uint32) *ssa.Module {
	renumber := func(i uint32) uint32 {
		before, _ := slices.BinarySearch(gone, i)
		return i - uint32(before)
	}
	m := r.renumbered(kind, renumber)
	m.Imports = slices.DeleteFunc(slices.Clone(m.Imports), func(x ssa.Import) bool { return x.Kind == kind && slices.Contains(gone, x.Index) })
	for i := range m.Imports {
		if x := &m.Imports[i]; x.Kind == kind {
			x.Index = renumber(x.Index)
		}
	}
	switch kind {
	case ssa.OfElem:
		drop(&m.Elems, gone)
	case ssa.OfSegment:
		drop(&m.Segments, gone)
	case ssa.OfData:
		drop(&m.Data, gone)
	case ssa.OfGlobal:
		drop(&m.Globals, gone)
	case ssa.OfTable:
		drop(&m.Tables, gone)
	case ssa.OfMemory:
		drop(&m.Memories, gone)
	case ssa.OfTag:
		drop(&m.Tags, gone)
	case ssa.OfFunc:
		drop(&m.Funcs, gone)
		for i, decl := range m.Funcs {
			if decl.Body != nil {
				decl.Body.Index = uint32(i)
			}
		}
	}
	return m
}

func drop[T any](list *[]T, gone []uint32) {
	var kept []T
	for i, x := range *list {
		if _, isGone := slices.BinarySearch(gone, uint32(i)); !isGone {
			kept = append(kept, x)
		}
	}
	*list = kept
}

// changed returns a copy of a list in which each element has been changed.
func changed[T any](list []T, change func(*T)) []T {
	list = slices.Clone(list)
	for i := range list {
		change(&list[i])
	}
	return list
}

// renumbered returns a copy of the module in which each reference to a kind of declaration is changed.
func (r *reducer) renumbered(kind ssa.Entity, renumber func(uint32) uint32) *ssa.Module {
	visit := func(to ssa.Entity, index *uint32) {
		if to == kind && *index != ssa.Raw {
			*index = renumber(*index)
		}
	}
	expr := func(e *ssa.Expr) { *e = changed(*e, func(t *ssa.Term) { visit(t.Op.Info().Aux, &t.Index) }) }
	m := r.copy()
	if m.HasStart {
		visit(ssa.OfFunc, &m.Start)
	}
	m.Exports = changed(m.Exports, func(e *ssa.Export) { visit(e.Kind, &e.Index) })
	m.Globals = changed(m.Globals, func(g *ssa.Global) { expr(&g.Init) })
	m.Tables = changed(m.Tables, func(t *ssa.Table) { expr(&t.Init) })
	m.Data = changed(m.Data, func(d *ssa.Data) { d.Relocs = changed(d.Relocs, func(r *ssa.DataReloc) { visit(r.Kind, &r.Index) }) })
	m.Segments = changed(m.Segments, func(s *ssa.Segment) {
		if expr(&s.Offset); s.Active {
			visit(ssa.OfMemory, &s.Memory)
		}
	})
	m.Elems = changed(m.Elems, func(e *ssa.Elem) {
		e.Items = changed(e.Items, expr)
		if expr(&e.Offset); e.Active {
			visit(ssa.OfTable, &e.Table)
		}
	})
	for i, decl := range m.Funcs {
		if decl.Body == nil {
			continue
		}
		f := new(ssa.Func)
		f.CopyFrom(decl.Body)
		for b := range ssa.Block(f.NumBlocks()) {
			for v := range f.Insts(b) {
				in := f.Inst(v)
				if visit(in.Op.Info().Aux, &in.Aux); in.Op.Info().Imm == kind {
					index := uint32(in.Imm)
					visit(kind, &index)
					in.Imm = int64(index)
				}
			}
		}
		m.Funcs[i].Body = f
	}
	return m
}
