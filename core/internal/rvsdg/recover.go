package rvsdg

import (
	"slices"

	"github.com/sinter/sinter/internal/ssa"
)

// recoverer turns a graph back into blocks, predicatively.
//
// Control leaves a gamma or theta along several unfinished blocks, each with its
// own values for the ports. They are merged only when an instruction needs a
// place. Until then each knows its selector as a constant, so a dispatch or a
// theta's test sorts the blocks and emits nothing. A selector survives, as a
// parameter and a branch, only if an instruction lies between it and its use.
type recoverer struct {
	*graph
	open     []id // the ports whose values differ by path; count is 1 + a port's index here
	survived bool
	values   []ssa.Value // backs the paths
	buf      []ssa.Value
}

// path is an unfinished block, with a value for each open port. An undefined one is None.
type path struct {
	block  ssa.Block
	values []ssa.Value
}

// recover appends the lambda's code to the empty block start, and returns the paths that leave it.
func (c *recoverer) recover(start ssa.Block) []path {
	c.open, c.values, c.survived = c.open[:0], c.values[:0], false
	for i := range c.nodes {
		c.nodes[i].count = 0
	}
	return c.region(top, []path{{block: start}}, 0)
}

func (c *recoverer) valueOn(p *path, n id) ssa.Value {
	x := &c.nodes[n]
	if x.count > 0 {
		return p.values[x.count-1]
	}
	return x.value
}

// operand is valueOn with zero for what is undefined.
func (c *recoverer) operand(p *path, n id) ssa.Value {
	if v := c.valueOn(p, n); v != ssa.None {
		return v
	}
	return c.f.Zero(c.nodes[n].Type)
}

// extend returns a path in block with the first keep values of p, followed by
// those of operand i of each port.
func (c *recoverer) extend(p *path, block ssa.Block, keep int, ports []id, i int) path {
	if n := keep + len(ports); len(c.values)+n > cap(c.values) {
		c.values = make([]ssa.Value, 0, 2*cap(c.values)+n)
	}
	start := len(c.values)
	c.values = append(c.values, p.values[:keep]...)
	for _, port := range ports {
		c.values = append(c.values, c.valueOn(p, c.arg(port, i)))
	}
	c.work -= len(c.values) - start
	return path{block, c.values[start:len(c.values):len(c.values)]}
}

// reopen makes the open ports the first keep of the present ones, and then the given ones.
func (c *recoverer) reopen(keep int, ports []id) {
	c.open = c.open[:keep]
	for _, port := range ports {
		c.open = append(c.open, port)
		c.nodes[port].count = int32(len(c.open))
	}
}

// region emits r. The open ports from own on belong to it.
func (c *recoverer) region(r regionID, paths []path, own int) []path {
	for _, n := range c.regions[r].nodes {
		if len(paths) == 0 || c.work < 0 {
			return nil
		}
		switch x := &c.nodes[n]; {
		case x.kind == simple:
			paths = c.joinPaths(paths, own, x.pos)
			c.buf = c.buf[:0]
			for _, arg := range c.args(n) {
				c.buf = append(c.buf, c.operand(&paths[0], arg))
			}
			x.value = c.f.NewInst(x.Inst, x.pos, c.buf...)
			c.f.Insert(x.value, paths[0].block, ssa.None)
			if x.Op.Has(ssa.Terminates) {
				return nil
			}
		case x.kind == gamma && x.Op == ssa.Invalid:
			paths = c.dispatch(n, paths)
		case x.kind == gamma:
			paths = c.branch(n, &c.joinPaths(paths, own, x.pos)[0])
		case c.structure(n).entries == nil:
			paths = c.loop(n, c.joinPaths(paths, own, x.pos))
		default:
			paths = c.loop(n, paths)
		}
	}
	return paths
}

// joinPaths merges the paths into one, whose values for the region's own ports are then final.
func (c *recoverer) joinPaths(paths []path, own int, pos ssa.Pos) []path {
	if len(paths) > 1 {
		join := c.newJoin(paths, len(c.open))
		c.jump(paths, &join, pos)
		paths = append(paths[:0], join)
	}
	for i, port := range c.open[own:] {
		c.nodes[port].value, c.nodes[port].count = paths[0].values[own+i], 0
	}
	c.open, paths[0].values = c.open[:own], paths[0].values[:own]
	return paths
}

// newJoin makes a block with a parameter for each open port on which the paths
// differ, and for all those from varying on.
func (c *recoverer) newJoin(paths []path, varying int) path {
	join := c.extend(&paths[0], c.f.NewBlock(), len(c.open), nil, 0)
	c.work -= len(paths) * len(c.open)
	for i, v := range join.values {
		if i >= varying || slices.ContainsFunc(paths[1:], func(p path) bool { return p.values[i] != v }) {
			join.values[i] = c.f.AddParam(join.block, c.nodes[c.open[i]].Type)
		}
	}
	return join
}

// jump ends each path with a jump to a block that newJoin made.
func (c *recoverer) jump(paths []path, join *path, pos ssa.Pos) {
	f := c.f
	for _, p := range paths {
		c.buf = c.buf[:0]
		for i, v := range join.values {
			if f.BlockOf(v) != join.block {
				continue
			}
			arg := p.values[i]
			if arg == ssa.None {
				arg = f.Zero(f.Type(v))
			}
			c.buf = append(c.buf, arg)
		}
		at := ssa.Cursor{Func: f, Block: p.block, At: pos}
		at.Jump(join.block, c.buf...)
	}
}

// partition divides the paths by whether the selector is at least low and below high.
func (c *recoverer) partition(paths []path, selector id, low, high int32, pos ssa.Pos) (in, out []path) {
	f := c.f
	c.work -= len(paths)
	out = paths[:0]
	for _, p := range paths {
		v := c.operand(&p, selector)
		if key, known := f.IntValue(v); !known {
			c.survived = true
			at := ssa.Cursor{Func: f, Block: p.block, At: pos}
			taken := c.extend(&p, f.NewBlock(), len(p.values), nil, 0)
			p.block = f.NewBlock()
			offset := at.BinaryInt(ssa.Sub, v, int64(low))
			at.Branch(at.BinaryInt(ssa.LtU, offset, int64(high-low)), taken.block, p.block)
			in = append(in, taken)
			out = append(out, p)
		} else if int64(low) <= key && key < int64(high) {
			in = append(in, p)
		} else {
			out = append(out, p)
		}
	}
	return in, out
}

// follow emits region i of n for the given paths, and appends to out those that leave it.
func (c *recoverer) follow(out []path, n id, i int, paths []path) []path {
	keep := len(c.open)
	for _, p := range c.region(c.arm(n, i), paths, keep) {
		out = append(out, c.extend(&p, p.block, keep, c.structure(n).outputs, i))
	}
	c.open = c.open[:keep]
	return out
}

func (c *recoverer) dispatch(n id, paths []path) []path {
	s := c.structure(n)
	taken, rest := c.partition(paths, c.arg(n, 0), s.low, s.high, c.nodes[n].pos)
	paths = c.follow(nil, n, 0, taken)
	paths = c.follow(paths, n, 1, rest)
	c.reopen(len(c.open), s.outputs)
	return paths
}

func (c *recoverer) branch(n id, p *path) (out []path) {
	f, x, s := c.f, &c.nodes[n], c.structure(n)
	at := ssa.Cursor{Func: f, Block: p.block, At: x.pos}
	if v := at.Emit(x.Inst, c.operand(p, c.arg(n, 0))); x.Op == ssa.Switch {
		f.SetCases(v, f.Cases(x.value))
	}
	out = make([]path, 0, s.end-s.first)
	for i := range int(s.end - s.first) {
		arm := c.extend(p, f.NewBlock(), len(p.values), nil, 0)
		f.AddEdge(p.block, arm.block)
		out = c.follow(out, n, i, []path{arm})
	}
	c.reopen(len(c.open), s.outputs)
	return out
}

// loop emits a theta with a header for each of its entries. The first is where iterations start.
func (c *recoverer) loop(t id, paths []path) []path {
	s, pos, keep := c.structure(t), c.nodes[t].pos, len(c.open)
	for i := range paths {
		paths[i] = c.extend(&paths[i], paths[i].block, keep, s.variables, 0)
	}
	c.reopen(keep, s.variables)
	headers := make([]path, max(1, len(s.entries)))
	for i := range headers {
		headers[i] = c.newJoin(paths, keep)
	}
	for i := len(headers) - 1; i > 0; i-- {
		var entering []path
		entering, paths = c.partition(paths, s.variables[0], s.entries[i], s.entries[i]+1, pos)
		c.jump(entering, &headers[i], pos)
	}
	c.jump(paths, &headers[0], pos)
	first := c.extend(&headers[0], headers[0].block, len(c.open), nil, 0)
	for i, key := range s.entries {
		headers[i].values[keep] = c.f.Int(ssa.I32, int64(key))
	}
	ends := c.region(s.first, headers, keep)
	repeating, leaving := c.partition(ends, c.arg(t, 0), s.low, s.high, pos)
	for i := range repeating {
		repeating[i] = c.extend(&repeating[i], repeating[i].block, keep, s.variables, 1)
	}
	c.jump(repeating, &first, pos)
	for i := range leaving {
		leaving[i] = c.extend(&leaving[i], leaving[i].block, keep, s.outputs, 0)
	}
	c.reopen(keep, s.outputs)
	return leaving
}
