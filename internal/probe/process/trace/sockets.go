//go:build linux && (amd64 || arm64)

package trace

import (
	"encoding/binary"
	"encoding/hex"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/dns/dnsmessage"
	"golang.org/x/sys/unix"
)

const (
	dnsPort = 53
	// maxData is how much is read of what one call sends.
	maxData = 1 << 20
	// maxVectors is the kernel's limit on the buffers of a message, and on the messages of a call.
	maxVectors = 1024
	maxPeers   = 1 << 16
	// messageWords is the size of struct mmsghdr, whose first words are: name, its length, buffers, their count.
	messageWords = 8
)

// peer is the other end of a socket.
type peer struct {
	address netip.AddrPort
	// aimed says that it is a UDP socket that has sent nothing yet.
	aimed bool
}

// address reads a struct sockaddr. It is not valid for any family but IPv4 and IPv6.
func (c call) address(at, size uint64) netip.AddrPort {
	raw := c.memory(at, min(size&0xffffffff, unix.SizeofSockaddrInet6))
	var ip netip.Addr
	switch {
	case len(raw) >= 8 && binary.NativeEndian.Uint16(raw) == unix.AF_INET:
		ip = netip.AddrFrom4([4]byte(raw[4:]))
	case len(raw) >= 24 && binary.NativeEndian.Uint16(raw) == unix.AF_INET6:
		ip = netip.AddrFrom16([16]byte(raw[8:])).Unmap()
	default:
		return netip.AddrPort{}
	}
	return netip.AddrPortFrom(ip, binary.BigEndian.Uint16(raw[2:]))
}

// inode identifies the socket in the first argument, whichever descriptor or process holds it.
func (c call) inode() uint64 {
	var file unix.Stat_t
	if c.hidden(unix.Stat(c.fdPath(c.descriptor(0)), &file)) || file.Mode&unix.S_IFMT != unix.S_IFSOCK {
		return 0
	}
	return file.Ino
}

// protocol returns the kernel's name for that socket's protocol, such as TCP, UDPv6 or UNIX.
func (c call) protocol() string {
	name := make([]byte, 32)
	n, err := unix.Getxattr(c.fdPath(c.descriptor(0)), "system.sockprotoname", name)
	if c.hidden(err) {
		return ""
	}
	return string(name[:n])
}

// connects tells UDP apart, since resolvers connect such sockets only to learn a route.
func (c call) connects() {
	to := peer{address: c.address(c.args[1], c.args[2])}
	if !to.address.IsValid() {
		return
	}
	if to.aimed = strings.HasPrefix(c.protocol(), "UDP"); !to.aimed {
		c.emit(Event{Kind: Connect, Address: to.address})
	}
	c.remember(to)
}

func (c call) remember(to peer) {
	if !c.tree.options.Traffic {
		return
	}
	if len(c.tree.peers) >= maxPeers {
		c.misses("the server opened too many sockets to follow")
	} else if inode := c.inode(); inode != 0 {
		c.tree.peers[inode] = to
		c.tree.step(c.task)
	}
}

func (c call) sendsTo() {
	c.addresses(c.address(c.args[4], c.args[5]))
	c.sends(c.buffer)
}

func (c call) sendsMessages(count uint64) {
	for message := range slices.Chunk(c.words(c.args[1], messageWords*min(count, maxVectors)), messageWords) {
		c.addresses(c.address(message[0], message[1]))
		c.sends(func() []byte { return c.gather(message[2], message[3], maxData) })
	}
}

// addresses notes the destination that a single datagram names.
func (c call) addresses(to netip.AddrPort) {
	if to.IsValid() {
		c.emit(Event{Kind: Connect, Address: to})
		c.remember(peer{address: to})
	}
}

func (c call) buffer() []byte { return c.memory(c.args[1], min(c.args[2], maxData)) }

// gather joins the buffers of an array of struct iovec.
func (c call) gather(vectors, count, limit uint64) []byte {
	var data []byte
	for vector := range slices.Chunk(c.words(vectors, 2*min(count, maxVectors)), 2) {
		data = append(data, c.memory(vector[0], min(vector[1], limit-uint64(len(data))))...)
	}
	return data
}

func (c call) sends(data func() []byte) {
	if len(c.tree.peers) == 0 {
		return
	}
	inode := c.inode()
	to, known := c.tree.peers[inode]
	if !known {
		return
	}
	if to.aimed {
		c.tree.peers[inode] = peer{address: to.address}
		c.emit(Event{Kind: Connect, Address: to.address})
	}
	c.emit(Event{Kind: Send, Address: to.address, Data: data()})
}

// movesData serves the calls that are too common for the filter. Only a stepped process stops at them.
func (c call) movesData(number uint32) {
	switch number {
	case unix.SYS_WRITE:
		c.sends(c.buffer)
	case unix.SYS_SENDTO:
		if c.descriptor(5) == 0 { // the filter stops the others
			c.sends(c.buffer)
		}
	case unix.SYS_WRITEV:
		c.sends(func() []byte { return c.gather(c.args[1], c.args[2], maxData) })
	case unix.SYS_READ, unix.SYS_RECVFROM:
		c.receives(func(size uint64) []byte { return c.memory(c.args[1], size) })
	case unix.SYS_RECVMSG:
		c.receives(func(size uint64) []byte {
			message := c.words(c.args[1], 4)
			return c.gather(message[2], message[3], size)
		})
	}
}

// receives reads DNS answers, which alone say what name the server meant by an address.
func (c call) receives(data func(size uint64) []byte) {
	if c.tree.peers[c.inode()].address.Port() != dnsPort {
		return
	}
	c.onReturn = func(size int) {
		var reply dnsmessage.Message
		if reply.Unpack(data(uint64(min(size, maxData)))) != nil || len(reply.Questions) != 1 { //nolint:gosec // not negative
			return
		}
		for _, answer := range reply.Answers {
			var ip netip.Addr
			switch body := answer.Body.(type) {
			case *dnsmessage.AResource:
				ip = netip.AddrFrom4(body.A)
			case *dnsmessage.AAAAResource:
				ip = netip.AddrFrom16(body.AAAA).Unmap()
			default:
				continue
			}
			c.emit(Event{Kind: Resolve, Address: netip.AddrPortFrom(ip, 0), Text: reply.Questions[0].Name.String()})
		}
	}
}

// listens reads the address from the kernel's table, since the port may be one that the kernel chose.
func (c call) listens() {
	protocol := c.protocol()
	if !strings.Contains(protocol, "TCP") {
		return
	}
	table := "net/tcp"
	if strings.Contains(protocol, "v6") {
		table += "6"
	}
	c.onReturn = func(int) {
		address := localAddress(c.procFile(table), c.inode())
		if !address.IsValid() {
			c.misses("the address of a listening socket could not be read")
			return
		}
		c.emit(Event{Kind: Listen, Address: address})
	}
}

// localAddress finds a socket in /proc/net/tcp, which writes an address as 32-bit words in the machine's byte order.
func localAddress(table string, inode uint64) netip.AddrPort {
	const addressColumn, inodeColumn = 1, 9
	for line := range strings.Lines(table) {
		fields := strings.Fields(line)
		if len(fields) <= inodeColumn || fields[inodeColumn] != strconv.FormatUint(inode, 10) {
			continue
		}
		raw, err := hex.DecodeString(strings.Replace(fields[addressColumn], ":", "", 1))
		if err != nil || len(raw) < 2 {
			break
		}
		host, port := raw[:len(raw)-2], raw[len(raw)-2:]
		for word := range slices.Chunk(host, 4) {
			slices.Reverse(word)
		}
		ip, _ := netip.AddrFromSlice(host)
		return netip.AddrPortFrom(ip.Unmap(), binary.BigEndian.Uint16(port))
	}
	return netip.AddrPort{}
}
