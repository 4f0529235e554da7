package port_test

import (
	"context"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/http/httptest"

	"github.com/pollux-engine/pollux/port"
)

func Example() {
	device := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"celsius": 41.5}`)
	}))
	defer device.Close()

	registry := port.NewRegistry(port.Options{})
	defer registry.Close()
	address, err := port.ParseAddress(device.URL, 0)
	if err != nil {
		log.Panic(err)
	}
	client, err := registry.NewClient(port.Settings{Name: "encoder-1"}, []port.Address{address})
	if err != nil {
		log.Panic(err)
	}
	defer client.Close()

	var response port.Response
	request := port.Request{Method: "GET", URL: "/status", Retries: 1, Resend: true}
	if err := client.Do(context.Background(), &request, &response); err != nil {
		log.Panic(err)
	}
	defer response.Release() // until then, nothing else is sent to this IP:port
	fmt.Println(response.StatusLine, response.Body)
	// Output: HTTP/1.1 200 OK {"celsius": 41.5}
}

// A protocol other than HTTP uses a Handle, and shares the queues with HTTP clients.
func ExampleHandle_Do() {
	device, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		log.Panic(err)
	}
	defer device.Close()
	go func() {
		if _, from, err := device.ReadFrom(make([]byte, 100)); err == nil {
			_, _ = device.WriteTo([]byte("41.5"), from)
		}
	}()

	registry := port.NewRegistry(port.Options{})
	defer registry.Close()
	address, err := port.ParseSocketAddress(device.LocalAddr().String(), "udp", 0)
	if err != nil {
		log.Panic(err)
	}
	handle, err := registry.Open(port.Settings{Name: "amplifier-1"}, address)
	if err != nil {
		log.Panic(err)
	}
	defer handle.Close()

	var reply string
	ctx, call := context.Background(), port.Call{Retries: 1, Resend: true}
	slot, err := handle.Do(ctx, &call, func() (err error) {
		if err := call.Send(ctx, []byte("TEMP?")); err != nil {
			return err
		}
		reply, err = call.ReceiveDatagram()
		return err
	})
	if err != nil {
		log.Panic(err)
	}
	defer slot.Release() // until then, nothing else is sent to this IP:port
	fmt.Println(reply)
	// Output: 41.5
}
