package vector

import (
	"reflect"
	"unsafe"
)

// A Role says what an array is for.
type Role string

// The roles.
const (
	Action      Role = "action"
	Observation Role = "observation"
	Mask        Role = "action_mask" // named after a discrete action, with a flag for each choice
	Truth       Role = "truth"       // all zero until the episode ends

	scoreRole   Role = "scores"
	controlRole Role = "control"
)

// A Field describes one row of an array.
type Field struct {
	Role  Role   `json:"role"`
	Name  string `json:"name"`
	Shape []int  `json:"shape,omitempty"`
	// Low and High bound the values of an observation or a continuous action.
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	// Choices makes an action discrete, and counts the choices of each element.
	Choices []int `json:"choices,omitempty"`
}

// An Array has a row for each episode.
type Array[T any] struct {
	values []T
	width  int
}

// Row returns the elements of one episode, in row-major order.
func (a *Array[T]) Row(row int) []T { return a.values[row*a.width:][:a.width] }

// At points to the first element of a row, which for a scalar is the only one.
func (a *Array[T]) At(row int) *T { return &a.values[row*a.width] }

// A Layout places arrays in one block of memory.
type Layout struct {
	rows   int
	size   int
	arrays []placement
}

type placement struct {
	Field
	Type   string `json:"dtype"` // which Go and NumPy spell alike
	Offset int    `json:"offset"`

	rowBytes int
	bind     func(memory []byte)
}

// Declare adds an array, which may be used from the first Start on.
func Declare[T bool | int8 | int32 | int64 | float32 | float64](l *Layout, field Field) *Array[T] {
	const cacheLine = 64
	a, kind, offset := &Array[T]{width: 1}, reflect.TypeFor[T](), l.size
	for _, n := range field.Shape {
		a.width *= n
	}
	rowBytes := a.width * int(kind.Size())
	l.size += (l.rows*rowBytes/cacheLine + 1) * cacheLine
	l.arrays = append(l.arrays, placement{field, kind.Name(), offset, rowBytes, func(memory []byte) {
		a.values = unsafe.Slice((*T)(unsafe.Pointer(&memory[offset])), l.rows*a.width)
	}})
	return a
}
