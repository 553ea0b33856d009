package format

// ReferenceSize is the size of a reference to an object, which is the address of its header.
const ReferenceSize = addressSize

// isObjectReference tells a reference to an object from one to a region of a dataset.
func (t *Datatype) isObjectReference() bool {
	return t.Class == Reference && t.Bits == 0 && t.Size == ReferenceSize
}

// IsReferenceList reports whether each value of t is a [HeapString] whose
// length counts references to objects.
func (t *Datatype) IsReferenceList() bool {
	const prefixSize = 8
	if t.Class != VariableLength || t.IsText() || t.Size != HeapStringSize {
		return false
	}
	base, err := DecodeDatatype(t.Encoding[prefixSize:])
	return err == nil && base.isObjectReference()
}

// StartsWithReference reports whether t is a compound whose values start with a reference to an object.
func (t *Datatype) StartsWithReference() bool {
	return len(t.Members) > 0 && t.Members[0].Offset == 0 && t.Members[0].Type.isObjectReference()
}
