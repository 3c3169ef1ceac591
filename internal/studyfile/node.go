package studyfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxFile = 256 << 10
	// maxNodes bounds a file once its aliases are expanded.
	maxNodes = 200_000
	maxDepth = 32
)

type kind int

const (
	null kind = iota
	scalar
	list
	mapping
)

// A node is a piece of YAML. A scalar keeps its text as typed, so that 1.10 is not 1.1.
type node struct {
	kind     kind
	line     int
	key      string // under which it stands in a mapping
	text     string
	quoted   bool // and so neither a number nor a boolean
	children []node
	size     int
}

func (n node) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: "+format, append([]any{n.line}, args...)...)
}

// decode reads a file of one document.
func decode(content []byte) (root node, err error) {
	if len(content) > maxFile {
		return root, fmt.Errorf("it is over the limit of %d KiB for a study file", maxFile>>10)
	}
	text, err := asText(content)
	if err != nil {
		return root, err
	}
	tokens := lexer.Tokenize(text)
	if err := checkDepth(tokens); err != nil {
		return root, err
	}
	file, err := parser.Parse(tokens, 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		// Quoted, the line shows a tab or a no-break space for what it is.
		lines, n := strings.Split(text, "\n"), syntax.GetToken().Position.Line
		return root, fmt.Errorf("line %d is not valid YAML: %.200s, in %.80q", n, syntax.GetMessage(), lines[max(0, min(n, len(lines))-1)])
	} else if err != nil {
		return root, err
	}
	for _, document := range file.Docs {
		if document.Body == nil || document.Body.Type() == ast.DirectiveType {
			continue
		}
		next, err := anchors{}.convert(document.Body)
		if err != nil {
			return root, err
		} else if root.kind != null && next.kind != null {
			return root, next.errorf("a second document starts here, and a file holds one study")
		} else if next.kind != null {
			root = next
		}
	}
	return root, nil
}

// asText reads a file as editors save it.
func asText(content []byte) (string, error) {
	content, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(content))
	if err != nil || !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		return "", errors.New("it is not UTF-8 text: save it as UTF-8")
	}
	return text, nil
}

// checkDepth refuses deep nesting before the parser, whose cost grows with its square.
func checkDepth(tokens token.Tokens) error {
	flow, dashes := 0, 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			flow++
		case token.SequenceEndType, token.MappingEndType:
			flow = max(0, flow-1)
		case token.SequenceEntryType, token.MappingKeyType:
			if t.Prev == nil || t.Prev.Position.Line != t.Position.Line {
				dashes = 0
			}
			dashes++
		}
		if flow+dashes > maxDepth {
			return fmt.Errorf("line %d is nested more than %d deep", t.Position.Line, maxDepth)
		}
	}
	return nil
}

type anchors map[string]node

func (a anchors) convert(from ast.Node) (n node, err error) {
	if from == nil || from.GetToken() == nil {
		return n, nil
	}
	n = node{line: from.GetToken().Position.Line, size: 1}
	switch from := from.(type) {
	case *ast.NullNode:
	case *ast.AnchorNode:
		n, err = a.convert(from.Value)
		a[from.Name.GetToken().Value] = n
	case *ast.AliasNode:
		name := from.Value.GetToken().Value
		if anchored, known := a[name]; known {
			return anchored, nil
		}
		err = n.errorf("no anchor is named %.40q; text that starts with * needs quotes", name)
	case *ast.LiteralNode:
		n.kind, n.text, n.quoted = scalar, from.Value.Value, true
	case *ast.StringNode:
		n.kind, n.text, n.quoted = scalar, from.Value, from.Token.Type != token.StringType
	case *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.InfinityNode, *ast.NanNode, *ast.MergeKeyNode:
		n.kind, n.text = scalar, from.GetToken().Value
	case *ast.SequenceNode:
		n.kind = list
		for _, item := range from.Values {
			child, err := a.convert(item)
			if err != nil {
				return n, err
			}
			n.children, n.size = append(n.children, child), n.size+child.size
		}
	case *ast.MappingNode:
		n.kind = mapping
		err = a.members(&n, from.Values)
	default:
		err = n.errorf("a study file has no use for YAML's tags or complex keys")
	}
	if err == nil && n.size > maxNodes {
		err = n.errorf("this holds more than %d values", maxNodes)
	}
	return n, err
}

func (a anchors) members(n *node, pairs []*ast.MappingValueNode) error {
	var merged []node
	own := map[string]bool{}
	for _, pair := range pairs {
		key, err := a.convert(pair.Key)
		if err != nil {
			return err
		}
		value, err := a.convert(pair.Value)
		if err != nil {
			return err
		}
		n.size += value.size
		if n.size > maxNodes {
			return nil // for the caller to refuse
		}
		if key.text == "<<" && value.kind == mapping {
			merged = append(merged, value.children...)
		} else {
			value.key, value.line, own[key.text] = key.text, key.line, true
			n.children = append(n.children, value)
		}
	}
	n.children = append(n.children, slices.DeleteFunc(merged, func(m node) bool { return own[m.key] })...)
	return nil
}
