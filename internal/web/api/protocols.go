package api

import (
	"errors"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/pollux-engine/pollux/internal/fleet"
	"github.com/pollux-engine/pollux/protocols"
)

const maxUpload = 64 << 20

type protocolFacts struct {
	Name        string `json:"name"`
	Version     string `json:"version,omitempty"`
	Description string `json:"description,omitempty"`
	Digest      string `json:"digest" doc:"Changes whenever the protocol or its scripts do."`
	Virtual     bool   `json:"virtual,omitempty" doc:"It has no device."`
	Connections int    `json:"connections"`
}

func factsOf(p *protocols.Protocol) protocolFacts {
	return protocolFacts{p.Name, p.Version, p.Description, p.Digest, p.Virtual, len(p.Connections)}
}

type knownProtocol struct {
	Ref      string        `json:"ref" doc:"What an element's protocol setting calls it."`
	Origin   fleet.Origin  `json:"origin" enum:"built-in,configured,uploaded"`
	Protocol protocolFacts `json:"protocol"`
}

type upload struct {
	Named
	Body struct {
		Files map[string][]byte `json:"files" doc:"The one XML file and its scripts, by file name, in base64."`
	}
}

type uploaded struct {
	Warnings   protocols.Findings `json:"warnings" nullable:"false"`
	LeftBehind []fleet.LeftBehind `json:"left_behind,omitempty" doc:"The parameters whose ids now mean others."`
}

func (a *API) protocolRoutes() {
	handle(a, route{id: "list-protocols", pattern: "GET /protocols", need: administrator, reach: anywhere, summary: "List the protocols that a new element can use"},
		func(_ *visit, in *Page) (*reply[list[knownProtocol]], error) {
			var known []knownProtocol
			for _, p := range a.Fleet.Protocols() {
				known = append(known, knownProtocol{p.Ref, p.Origin, factsOf(p.Protocol)})
			}
			return pageByName(*in, known, func(p knownProtocol) string { return p.Ref })
		})
	handle(a, route{id: "upload-protocol", pattern: "PUT /protocols/{name}", need: fleetAdmin, reach: anywhere, maxBody: maxUpload,
		summary: "Validate and store a protocol, and restart the elements that use it"}, a.uploadProtocol)
	handle(a, route{id: "delete-protocol", pattern: "DELETE /protocols/{name}", need: fleetAdmin, reach: anywhere,
		summary: "Delete an uploaded protocol that no element uses"},
		func(v *visit, in *Named) (*nothing, error) {
			v.note("%s", in.Name)
			return nil, a.Fleet.DeleteProtocol(v, in.Name)
		})
}

func (a *API) uploadProtocol(v *visit, in *upload) (*reply[uploaded], error) {
	v.note("%s", in.Name)
	report, err := a.Fleet.Upload(v, in.Name, in.Body.Files)
	if errors.Is(err, fleet.ErrBadUpload) {
		return nil, refuseFiles(err, report.Findings)
	}
	return &reply[uploaded]{uploaded{append(protocols.Findings{}, report.Findings...), report.LeftBehind}}, err
}

func refuseFiles(err error, findings protocols.Findings) error {
	problem := refuse(http.StatusUnprocessableEntity, "%v", err)
	for _, f := range findings {
		problem.Add(&huma.ErrorDetail{Location: f.Position.String(), Message: string(f.Severity) + ": " + f.Message + "; " + f.Remedy})
	}
	return problem
}
