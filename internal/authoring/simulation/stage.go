package simulation

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing/synctest"
	"time"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/internal/authoring/poll"
	"github.com/pollux-engine/pollux/internal/fleet/config"
	"github.com/pollux-engine/pollux/internal/monitor/alarms"
	"github.com/pollux-engine/pollux/port"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/qactions"
)

const (
	elementName = "test"

	// longestSettling is the virtual time that queues get to run empty.
	longestSettling = 24 * time.Hour
)

// stage is a real engine with one element, in a bubble.
type stage struct {
	element *engine.Element
	engine  *engine.Engine
	scripts *qactions.Pool
	ports   *port.Registry
	network *network
	witness *witness
}

// perform hands over its stage, and then reports each step.
func perform(scenario Scenario, staged chan<- *stage, send func(report)) error {
	time.Sleep(time.Until(scenario.Clock))
	s, err := newStage(scenario)
	if err != nil {
		return err
	}
	defer s.close()
	staged <- s
	for i, step := range scenario.Steps {
		s.witness.begin(step.WantsRequests)
		if err := s.do(step, i == 0); err != nil {
			send(report{Failure: err.Error()}) // before closing, which may take as long
			break
		}
		if step.WantsValues {
			poll.PageValues(s.element, func(page []poll.Value) { send(report{Values: page}) })
		}
		send(report{Observation: s.observe()})
	}
	return nil
}

// Settings returns the element's settings, with the scenario's protocol loaded as p.
func (s Scenario) Settings(p *protocols.Protocol) engine.Settings {
	return engine.Settings{
		Name: elementName, Protocol: p, Addresses: slices.Repeat([]string{s.Address}, len(p.Connections)),
		Username: s.Username, Password: s.Password, Parameters: s.Parameters, Timing: s.Timing,
		Port: port.Settings{TLS: port.TLS{Insecure: true}}, // the device is in this process
	}
}

func newStage(scenario Scenario) (*stage, error) {
	source, err := config.FindProtocol(".", scenario.Protocol)
	if err != nil {
		return nil, err
	}
	p, _ := source.Load()
	if p == nil {
		return nil, fmt.Errorf("%s has errors", source.Path)
	}
	settings, w := scenario.Settings(p), &witness{}
	w.Manager, settings.Watch = alarms.InMemory(elementName, p)
	s := &stage{witness: w, network: newNetwork(w.answering), scripts: qactions.NewPool(qactions.Settings{InProcess: true})}
	s.ports = port.NewRegistry(port.Options{Dial: s.network.dial, Resolve: s.network.resolve})
	s.engine = engine.New(engine.Options{Scripts: s.scripts, Ports: s.ports, Observer: w})
	if s.element, err = s.engine.NewElement(settings); err != nil {
		s.close()
	}
	return s, err
}

func (s *stage) close() {
	s.engine.Close()
	s.scripts.Close()
	s.ports.Close()
}

func (s *stage) do(step Step, first bool) error {
	for _, replies := range step.Replies {
		s.network.add(replies)
	}
	if first || step.After > 0 || step.Poll || len(step.Sets) > 0 {
		if err := s.doWithoutTimers(step); err != nil {
			return err
		}
	}
	if step.Wait > 0 {
		s.element.Start()
		time.Sleep(step.Wait)
	}
	if step.Stop {
		s.element.Stop()
	}
	synctest.Wait()
	return nil
}

func (s *stage) doWithoutTimers(step Step) error {
	actions := []func(){s.element.Pause, func() { time.Sleep(step.After) }}
	if step.Poll {
		actions = append(actions, s.element.RunTimers)
	}
	for _, set := range step.Sets {
		actions = append(actions, func() { s.set(set) })
	}
	for _, action := range actions {
		action()
		ctx, cancel := context.WithTimeout(context.Background(), longestSettling)
		err := s.element.WaitIdle(ctx)
		if cancel(); err != nil {
			return errors.New("the element's queues never ran empty; a group may queue itself again, so use wait instead")
		}
	}
	return nil
}

func (s *stage) set(set Set) {
	p := s.element.Protocol().ParamByID(set.Param)
	_, err := s.element.Set(context.Background(), engine.Set{Param: p, Key: set.Key, HasKey: set.HasKey, Value: set.Value, User: elementName})
	if err != nil {
		s.witness.fail(poll.Failure{Cause: "set", Message: s.element.Stream().Mask("setting " + p.Name + ": " + err.Error())})
	}
}

func (s *stage) observe() *Observation {
	o := s.witness.end()
	for i, doubt := range o.Doubts {
		o.Doubts[i] = Doubt{s.element.Stream().Mask(doubt.Request), s.element.Stream().Mask(doubt.Body), doubt.Why}
	}
	return o
}
