package port_test

import (
	"context"
	"fmt"
	"log"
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
