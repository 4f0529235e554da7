package scaffold

import "embed"

var (
	//go:embed templates/*.tmpl
	templates embed.FS
	//go:embed templates/jsconfig.json
	editorSettings []byte
	//go:embed templates/settings.json
	schemaLink []byte
	//go:embed templates/starter.json
	starterReply string
)
