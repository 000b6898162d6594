// An echo server with a goroutine for each connection. It prints its address.
package main

import (
	"fmt"
	"log"
	"net"
)

func echo(conn net.Conn) {
	defer conn.Close()
	bytes := make([]byte, 4096)
	for {
		n, err := conn.Read(bytes)
		if err == nil {
			_, err = conn.Write(bytes[:n])
		}
		if err != nil {
			return
		}
	}
}

func main() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(listener.Addr())
	for {
		conn, err := listener.Accept()
		if err != nil {
			log.Fatal(err)
		}
		go echo(conn)
	}
}
