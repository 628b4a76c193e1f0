// Go's own poller and file reads, as contestants. It exits when its input ends, as it does when the parent dies.
//
// Since Go 1.24 a listener would speak Multipath TCP, which no other contestant pays for.
//
//go:debug multipathtcp=0
package main

import (
	"bufio"
	"bytes"
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand"
	"net"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

var (
	processors  = flag.Int("processors", 1, "GOMAXPROCS")
	bufferBytes = flag.Int("buffer", 4096, "bytes a read")
	work        = flag.Duration("work", 0, "busy work for each request")
	payload     = flag.Int("payload", 128, "bytes a request, with -reply")
	replyBytes  = flag.Int("reply", 0, "bytes a reply, or 0 for a plain echo")
	writes      = flag.Int("writes", 1, "writes a reply")
	path        = flag.String("file", "", "read random blocks of this file, in place of serving echo")
	direct      = flag.Bool("direct", false, "open the file with O_DIRECT")
	depth       = flag.Int("depth", 1, "goroutines that read the file")
	periodBytes = flag.Int64("period", 1, "the file's contents repeat after this many bytes")
	seed        = flag.Int64("seed", 0, "seeds the choice of blocks")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	runtime.GOMAXPROCS(*processors)
	if *path == "" {
		serveEcho()
	} else {
		readFile()
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func variable(name, otherwise string) string {
	if value := os.Getenv(name); value != "" {
		return value
	}
	return otherwise
}

func serveEcho() {
	address := net.JoinHostPort(variable("RINGPOLL_HOST", "127.0.0.1"), variable("RINGPOLL_PORT", "0"))
	// Keep-alive would cost every new connection several system calls and a timer.
	config := net.ListenConfig{KeepAlive: -1}
	listener := must(config.Listen(context.Background(), "tcp4", address))
	fmt.Println("listening on", listener.Addr())
	serve := echo
	if *replyBytes > 0 {
		blank := make([]byte, *replyBytes)
		for i := range blank {
			blank[i] = byte(i % 251)
		}
		serve = func(connection net.Conn) { reply(connection, append([]byte(nil), blank...)) }
	}
	go func() {
		for {
			go serve(must(listener.Accept()))
		}
	}()
	must(io.Copy(io.Discard, os.Stdin))
}

// io.Copy would splice through a pipe, which takes more system calls and never hands the bytes to the program.
func echo(connection net.Conn) {
	defer connection.Close()
	buffer := make([]byte, *bufferBytes)
	for {
		length, err := connection.Read(buffer)
		if err != nil {
			return
		}
		spin()
		if _, err := connection.Write(buffer[:length]); err != nil {
			return
		}
	}
}

// The members of each group, by its greeting. A generator fills a group before it sends a request to it.
var groups sync.Map

// Serves the reply protocol of docs/commands.md.
func reply(connection net.Conn, answer []byte) {
	defer connection.Close()
	var greeting [4]byte
	if _, err := io.ReadFull(connection, greeting[:]); err != nil {
		return
	}
	entry, _ := groups.LoadOrStore(greeting, &group{})
	defer groups.Delete(greeting)
	own := entry.(*group)
	own.Lock()
	own.members = append(own.members, connection)
	own.Unlock()

	request := make([]byte, *payload)
	// A write that fails shows in that connection's next read.
	connection.Write(greeting[:])
	for {
		if _, err := io.ReadFull(connection, request); err != nil {
			return
		}
		copy(answer, request)
		spin()
		own.RLock()
		for _, member := range own.members {
			for i := 0; i < *writes; i++ {
				member.Write(answer[len(answer)*i / *writes : len(answer)*(i+1) / *writes])
			}
		}
		own.RUnlock()
	}
}

type group struct {
	sync.RWMutex
	members []net.Conn
}

func spin() {
	if *work > 0 {
		for start := time.Now(); time.Since(start) < *work; {
		}
	}
}

// Answers each line of input with the reads completed and the time they took.
func readFile() {
	flags := os.O_RDONLY
	if *direct {
		flags |= syscall.O_DIRECT
	}
	file := must(os.OpenFile(*path, flags, 0))
	expected := make([]byte, *periodBytes+int64(*bufferBytes))
	must(must(os.Open(*path)).ReadAt(expected, 0))

	var completed atomic.Int64
	for i := 0; i < *depth; i++ {
		go readBlocks(file, expected, rand.New(rand.NewSource(*seed+int64(i))), &completed)
	}
	start := time.Now()
	for requests := bufio.NewScanner(os.Stdin); requests.Scan(); {
		var usage syscall.Rusage
		must(0, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		fmt.Println("reply requests", completed.Load(), "cpu_nanos", usage.Utime.Nano()+usage.Stime.Nano(),
			"nanos", time.Since(start).Nanoseconds())
	}
}

// Checks every block, as the JVM's contestants do.
func readBlocks(file *os.File, expected []byte, random *rand.Rand, completed *atomic.Int64) {
	// A mapping is aligned to a page, as O_DIRECT needs.
	block := must(syscall.Mmap(-1, 0, *bufferBytes, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON))
	blocks := must(file.Stat()).Size() / int64(len(block))
	for {
		position := random.Int63n(blocks) * int64(len(block))
		must(file.ReadAt(block, position))
		if !bytes.HasPrefix(expected[position%*periodBytes:], block) {
			log.Fatalf("a read at %d gave wrong bytes", position)
		}
		completed.Add(1)
	}
}
