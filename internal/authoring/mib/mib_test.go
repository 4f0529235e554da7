package mib

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

const acme = "1.3.6.1.4.1.32473"

// moduleText puts the body on line 3 of a module that defines the node acme.
func moduleText(name, imports, body string) string {
	return name + " DEFINITIONS ::= BEGIN\nIMPORTS enterprises FROM SNMPv2-SMI " + imports +
		"; acme OBJECT IDENTIFIER ::= { enterprises 32473 }\n" + body + "\nEND\n"
}

func objectText(name, syntax, oid string) string {
	return name + " OBJECT-TYPE SYNTAX " + syntax + ` MAX-ACCESS read-only STATUS current DESCRIPTION "About it." ::= { ` + oid + " }\n"
}

func tableText(name, index, oid string) string {
	return name + "Table OBJECT-TYPE SYNTAX SEQUENCE OF Row ACCESS not-accessible ::= { " + oid + " }\n" +
		name + "Entry OBJECT-TYPE SYNTAX Row ACCESS not-accessible " + index + " ::= { " + name + "Table 1 }\n"
}

// writeFiles takes names and contents in turn, and makes their folder the working one.
func writeFiles(t *testing.T, files ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for i := 0; i < len(files); i += 2 {
		require.NoError(t, os.MkdirAll(filepath.Dir(files[i]), 0o755))
		require.NoError(t, os.WriteFile(files[i], []byte(files[i+1]), 0o644))
	}
}

func loadText(t *testing.T, text string, otherFiles ...string) *MIB {
	t.Helper()
	writeFiles(t, append(otherFiles, "a.mib", text)...)
	m, err := Load([]string{"a.mib"}, nil)
	require.NoError(t, err)
	return m
}

func names(objects []*Object) (names []string) {
	for _, o := range objects {
		names = append(names, o.Name)
	}
	return names
}

func problems(m *MIB) (lines []string) {
	for _, p := range m.Problems {
		lines = append(lines, p.String())
	}
	return lines
}

func TestSyntaxes(t *testing.T) {
	types := `Tenths ::= TEXTUAL-CONVENTION DISPLAY-HINT "d-1" STATUS current DESCRIPTION "" SYNTAX Integer32 (0..1000)
		Level ::= Tenths
		Big ::= [APPLICATION 6] IMPLICIT INTEGER (0..18446744073709551615)
		`
	upDown := []NamedNumber{{"up", 1}, {"down", 2}}
	for written, want := range map[string]Syntax{
		"Counter":                                    {Base: Counter32},
		"Unsigned32 (5 | 10..'FF'H)":                 {Base: Gauge32, Bounds: &Bounds{5, 255}},
		"INTEGER (-010..MAX)":                        {Base: Integer, Bounds: &Bounds{-10, 1<<32 - 1}},
		"Integer32 (SIZE (4))":                       {Base: Integer},
		"Level (1..9)":                               {Base: Integer, DisplayHint: "d-1", Bounds: &Bounds{1, 9}},
		"Big":                                        {Base: Counter64},
		"DisplayString (SIZE(0..8))":                 {Base: OctetString, DisplayHint: "255a", Bounds: &Bounds{0, 8}},
		"OBJECT\n IDENTIFIER":                        {Base: ObjectID},
		"TruthValue { true(1) }":                     {Base: Integer, Enum: []NamedNumber{{"true", 1}}},
		"BITS { up(1), down(2) }":                    {Base: Bits, Enum: upDown},
		"INTEGER { up(1) down (2), }":                {Base: Integer, Enum: upDown},
		"INTEGER { up(1), -- on -- down(2) }":        {Base: Integer, Enum: upDown},
		"INTEGER { up(1), -- a -- \"b\n down(2) }":   {Base: Integer, Enum: upDown},
		"INTEGER { up(1),\n -- -- x(3),\n down(2) }": {Base: Integer, Enum: upDown},
		"INTEGER { 10baseT(-1), STATUS(2) }":         {Base: Integer, Enum: []NamedNumber{{"10baseT", -1}, {"STATUS", 2}}},
	} {
		t.Run(written, func(t *testing.T) {
			m := loadText(t, moduleText("A", "", types+objectText("x", written, "acme 1")))
			require.Empty(t, problems(m))
			require.Len(t, m.Scalars, 1)
			got := m.Scalars[0].Syntax
			got.Types = nil
			assert.Equal(t, want, got)
		})
	}
}

func TestAMistakeCostsOnlyWhatDependsOnIt(t *testing.T) {
	user := objectText("user", "Kind", "acme 2")
	for name, c := range map[string]struct{ imports, body, want string }{
		"missing module": {"Kind FROM GONE", user, "a.mib:2: the imported module GONE was not found (give its folder with --mib-path); left out: user"},
		"unused module":  {"Kind FROM GONE", "", "a.mib:2: the imported module GONE was not found (give its folder with --mib-path)"},
		"missing symbol": {"Other FROM B", objectText("user", "Other", "acme 2"), "a.mib:2: the imported module B, in b.txt, does not define Other; left out: user"},
		"broken import":  {"Kind FROM B", user, `b.txt:3: Kind cannot be read: its SYNTAX does not parse: unexpected ".."; left out: user`},
		"import's import": {
			"below FROM B", objectText("user", "Counter", "below 1"),
			"b.txt:2: the imported module C was not found (give its folder with --mib-path); left out: user",
		},
		"beyond the built-in part": {
			"ifMtu FROM IF-MIB", objectText("user", "Counter", "ifMtu 1"),
			"a.mib:2: the imported module IF-MIB was not found (give its folder with --mib-path); left out: user",
		},
		"undefined":  {"", user, "a.mib:3: Kind is neither defined nor imported; left out: user"},
		"type cycle": {"", "Kind ::= Kind\n" + user, "a.mib:3: Kind is defined by itself, or through more than 128 other names; left out: user"},
		"OID cycle":  {"", objectText("user", "Counter", "user 1"), "a.mib:3: user is defined by itself, or through more than 128 other names; left out: user"},
		"no OID":     {"", "user OBJECT-TYPE SYNTAX Counter\n", "a.mib:3: user cannot be read: its ::= and OID are missing; left out: user"},
		"same OID":   {"", objectText("good", "Counter", "acme 1") + objectText("user", "Gauge", "acme 1"), "a.mib:4: user has the OID of good; left out: user"},
		"bad access": {
			"", strings.Replace(objectText("user", "Counter", "acme 2"), "read-only", "readonly", 1),
			`a.mib:3: user cannot be read: its access "readonly" is unknown; left out: user`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := loadText(t, moduleText("A", c.imports, c.body+objectText("good", "Counter", "acme 1")),
				"b.txt", moduleText("B", "above FROM C", "Kind ::= INTEGER (1..)\nbelow OBJECT IDENTIFIER ::= { above 1 }"))
			assert.Equal(t, []string{"good"}, names(m.Scalars))
			assert.Equal(t, []string{c.want}, problems(m))
		})
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	text := moduleText("A", "", strings.Replace(objectText("x", "Gauge", "acme 1"), "About it", "In °C", 1)+objectText("y", "Gauge", "acme 2"))
	latin1, err := charmap.ISO8859_1.NewEncoder().String(text)
	require.NoError(t, err)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)
	for name, saved := range map[string]string{
		"BOM and CRLF":     "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"),
		"Latin-1":          latin1,
		"UTF-16":           utf16,
		"no-break spaces":  strings.ReplaceAll(text, " SYNTAX ", "\u00a0SYNTAX\u00a0"),
		"text around it":   "Acme's MIB, version 2\n" + text + "\x1a",
		"OID in its head":  strings.Replace(text, "A DEF", "A { iso 3 } DEF", 1),
		"no semicolon":     strings.Replace(text, ";", "", 1),
		"no imports":       strings.Replace(text, "IMPORTS enterprises FROM SNMPv2-SMI ;", "", 1),
		"unclosed quote":   strings.Replace(text, `°C."`, "°C.", 1),
		"stray quote":      strings.Replace(text, `°C."`, `°C.""`, 1),
		"macro definition": strings.Replace(text, "x OBJ", "OBJECT-TYPE MACRO ::= BEGIN Access ::= \"x\" END\nx OBJ", 1),
	} {
		t.Run(name, func(t *testing.T) {
			m := loadText(t, saved)
			assert.Empty(t, problems(m))
			assert.Equal(t, []string{"A"}, m.Modules)
			require.Equal(t, []string{"x", "y"}, names(m.Scalars))
			assert.Equal(t, acme+".1", m.Scalars[0].OID.String())
			assert.Equal(t, "In °C.", m.Scalars[0].Description)
		})
	}
}

func TestSeveralModulesInAFile(t *testing.T) {
	m := loadText(t, moduleText("A", "Kind FROM B", objectText("x", "Kind", "acme 2"))+moduleText("B", "", "Kind ::= Gauge\n"+objectText("y", "Kind", "acme 1")))
	assert.Empty(t, problems(m))
	assert.Equal(t, []string{"A", "B"}, m.Modules)
	assert.Equal(t, []string{"y", "x"}, names(m.Scalars))
}

func TestAFileThatIsCutShortIsReported(t *testing.T) {
	m := loadText(t, strings.TrimSuffix(moduleText("A", "", objectText("x", "Gauge", "acme 1")), "END\n"))
	assert.Equal(t, []string{"x"}, names(m.Scalars))
	assert.Equal(t, []string{"a.mib:3: the module A has no END, so the file may be cut short"}, problems(m))
}

func TestImportsAreFoundByContentAndNearestFirst(t *testing.T) {
	writeFiles(t,
		"vendor/a", moduleText("A", "Near FROM B Far FROM C", objectText("x", "Near", "acme 1")+objectText("y", "Far", "acme 2")),
		"vendor/types.v2", moduleText("B", "", "Near ::= Gauge"),
		"path/B.mib", moduleText("B", "", "Near ::= Counter"),
		"path/C.mib", "not a MIB",
		"path/deep/all", moduleText("D", "", "")+moduleText("C", "", "Far ::= TimeTicks"))
	m, err := Load([]string{"vendor/a"}, []string{"path"})
	require.NoError(t, err)
	require.Len(t, m.Scalars, 2)
	assert.Equal(t, []Base{Gauge32, TimeTicks}, []Base{m.Scalars[0].Base, m.Scalars[1].Base})
}

func TestLoadErrors(t *testing.T) {
	writeFiles(t, "page.html", "<html>Sign in</html>", "a.mib", moduleText("A", "", ""))
	_, err := Load([]string{"page.html"}, nil)
	require.ErrorContains(t, err, "page.html is not a MIB")
	_, err = Load([]string{"absent"}, nil)
	require.ErrorIs(t, err, os.ErrNotExist)
	_, err = Load([]string{"a.mib"}, []string{"absent"})
	require.ErrorContains(t, err, "the MIB path cannot be searched")
}

func TestTables(t *testing.T) {
	m := loadText(t, moduleText("A", "ifEntry FROM IF-MIB far FROM GONE",
		objectText("aName", "DisplayString", "aEntry 2")+objectText("aSlot", "INTEGER", "aEntry 1")+
			tableText("a", "INDEX { aSlot, IMPLIED aName }", "acme 1")+
			tableText("b", "AUGMENTS { aEntry }", "acme 2")+objectText("bValue", "Gauge", "bEntry 1")+
			tableText("c", "AUGMENTS { ifEntry }", "acme 3")+objectText("cValue", "Gauge", "cEntry 1")+
			tableText("d", "INDEX { aSlot, far }", "acme 4")+objectText("dValue", "Gauge", "dEntry 1")+
			objectText("noEntry", "SEQUENCE OF Row", "acme 5")+objectText("eValue", "Gauge", "noEntry 1")+
			objectText("added", "Gauge", "ifEntry 99")))
	var got []string
	for _, table := range m.Tables {
		var index []string
		for _, part := range table.Index {
			index = append(index, fmt.Sprint(part.Name, " ", part.Implied))
		}
		got = append(got, fmt.Sprint(table.Name, " ", names(table.Columns), index, table.Augments))
	}
	assert.Equal(t, []string{
		"ifTable [added] [ifIndex false] ",
		"aTable [aSlot aName] [aSlot false aName true] ",
		"bTable [bValue] [aSlot false aName true] " + acme + ".1.1",
		"cTable [cValue] [ifIndex false] 1.3.6.1.2.1.2.2.1",
		"dTable [dValue] [] ",
		"noEntry [eValue] [] ",
	}, got)
	assert.Empty(t, m.Scalars)
	assert.Len(t, m.Problems, 1)
}

func TestNotifications(t *testing.T) {
	m := loadText(t, moduleText("A", "far FROM GONE", objectText("x", "Gauge", "acme 1")+`
		old TRAP-TYPE ENTERPRISE acme VARIABLES { far, x } DESCRIPTION "Old."
			--#SEVERITY MAJOR
			::= 7
		generic TRAP-TYPE ENTERPRISE snmp ::= 2
		new NOTIFICATION-TYPE OBJECTS { x } STATUS current ::= { acme 9 }`))
	var got []string
	for _, n := range m.Notifications {
		got = append(got, fmt.Sprint(n.Name, " ", n.OID, names(n.Bindings), n.Severity))
	}
	assert.Equal(t, []string{"old " + acme + ".0.7 [far x]MAJOR", "new " + acme + ".9 [x]", "generic 1.3.6.1.6.3.1.1.5.3 []"}, got)
}

func TestEveryBuiltInDefinitionResolves(t *testing.T) {
	var uses strings.Builder
	for i, d := range splitModules("", builtInText)[0].definitions {
		if d.kind == typeAssignment {
			uses.WriteString(objectText(fmt.Sprint("x", i), d.name, fmt.Sprint("acme ", i)))
		} else {
			uses.WriteString(objectText(fmt.Sprint("x", i), "Gauge", fmt.Sprint(d.name, " 39 ", i)))
		}
	}
	m := loadText(t, moduleText("A", "", uses.String()))
	assert.Empty(t, problems(m))
	assert.Len(t, m.Scalars, strings.Count(builtInText, "::=")-1)
}

func TestInvisibleCharactersAndAccentsDoNotChangeAName(t *testing.T) {
	m := loadText(t, moduleText("A", "", objectText("\x1b[01;31m\x1b[Kfan\x1b[m\x1b[KSpeed", "\x1b[32mGauge32\x1b(B\x1b[m", "acme 1")+
		objectText("in\u00adput\x00Level", "Gauge32", "acme\u00a02")+objectText("étatDuRéseau", "Gauge32", "acme 3")))
	assert.Equal(t, []string{"fanSpeed", "inputLevel", "étatDuRéseau"}, names(m.Scalars))
	assert.Empty(t, m.Problems)
}

func TestAnOIDThatNoMessageCanCarryIsAProblem(t *testing.T) {
	m := loadText(t, moduleText("A", "", objectText("bad", "Gauge32", "7 1")+objectText("good", "Gauge32", "acme 1")))
	assert.Equal(t, []string{"good"}, names(m.Scalars))
	assert.Equal(t, []string{`a.mib:3: bad cannot be read: "7.1" is not an OID: none starts with 7.1; left out: bad`}, problems(m))
}
