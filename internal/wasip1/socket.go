package wasip1

import (
	"io"
	"net"
)

// accepting returns the accept that is under way on a listener, starting one if need be.
func (s *System) accepting(d *descriptor) *background[net.Conn] {
	if d.accepting == nil {
		d.accepting = start(s, d.listener.Accept)
	}
	return d.accepting
}

func (s *System) sockAccept(c call) error {
	d, err := s.get(c, 0, 0)
	if err != nil {
		return err
	}
	if d.conn != nil || c.u32(1)&^flagNonblock != 0 {
		return errInval
	}
	if err := d.allow(canAccept); err != nil {
		return err
	}
	fd, err := s.freeNumber()
	if err != nil {
		return err
	}
	accepting := s.accepting(d)
	if d.flags&flagNonblock != 0 && !accepting.finished() {
		return errAgain
	}
	if err := accepting.wait(c.ctx); err != nil {
		return err
	}
	if d.accepting = nil; accepting.err != nil {
		return accepting.err
	}
	conn := accepting.value
	s.fds[fd] = &descriptor{
		kind: kindSocketStream, flags: uint16(c.u32(1)), rights: d.inheriting, conn: conn, closer: conn,
		input: input{r: conn, blocks: true}, output: output{w: conn, blocks: true},
	}
	c.put32(2, uint32(fd))
	return nil
}

// connected checks that argument 0 is a socket with a peer.
func (s *System) connected(c call) error {
	switch d, err := s.get(c, 0, 0); {
	case err != nil:
		return err
	case d.listener != nil:
		return errNotConn
	case d.conn == nil:
		return errNotSock
	}
	return nil
}

func (s *System) sockRecv(c call) error {
	const peek, waitAll = 1, 2
	if err := s.connected(c); err != nil {
		return err
	}
	d, buffers, err := s.prepare(c, canRead)
	if err != nil {
		return err
	}
	flags := c.u32(3)
	if flags&^(peek|waitAll) != 0 {
		return errInval
	}
	le.PutUint16(c.at(5), 0) // a stream truncates no message
	switch {
	case flags&peek != 0:
		if err := s.fill(c.ctx, d, chunkSize); err != nil {
			return err
		}
		return transfer(c, buffers, 4, func(p []byte, done int) (int, error) {
			return copy(p, d.input.unread[done:]), d.input.err
		})
	case flags&waitAll != 0:
		return transfer(c, buffers, 4, func(p []byte, _ int) (total int, err error) {
			for n := 0; total < len(p) && err == nil; total += n {
				n, err = s.read(c.ctx, d, p[total:])
			}
			return total, err
		})
	}
	return s.readInto(c, d, buffers, 4)
}

func (s *System) sockSend(c call) error {
	if err := s.connected(c); err != nil {
		return err
	}
	d, buffers, err := s.prepare(c, canWrite)
	if err != nil {
		return err
	}
	if c.u32(3) != 0 {
		return errInval
	}
	return s.writeFrom(c, d, buffers, 4)
}

func (s *System) sockShutdown(c call) error {
	const reading, writing = 1, 2
	if err := s.connected(c); err != nil {
		return err
	}
	d, err := s.get(c, 0, canShutdown)
	if err != nil {
		return err
	}
	how := c.u32(1)
	if how == 0 || how > reading|writing {
		return errInval
	}
	if how&reading != 0 {
		d.input = input{r: io.MultiReader()} // from now on, the end of input
	}
	if how&writing == 0 {
		return nil
	}
	conn, ok := d.conn.(interface{ CloseWrite() error })
	if !ok {
		return errNotSup
	}
	return conn.CloseWrite()
}
